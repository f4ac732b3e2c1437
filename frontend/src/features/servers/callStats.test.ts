import { expect, test } from "vitest";
import { totals } from "./callStats";

const buckets = [
  { time: "2030-01-01T09:00:00Z", calls: 1, errors: 1, meanDurationMs: 100 },
  { time: "2030-01-01T12:00:00Z", calls: 9, errors: 0, meanDurationMs: 10 },
];

test("mean latency is weighted by calls", () => {
  expect(totals(buckets)).toEqual({ calls: 10, errors: 1, meanDurationMs: 19 });
});
