import { expect, test } from "vitest";
import { everyBucket, totals } from "./callStats";

const buckets = [
  { time: "2030-01-01T09:00:00Z", calls: 1, errors: 1, meanDurationMs: 100 },
  { time: "2030-01-01T12:00:00Z", calls: 9, errors: 0, meanDurationMs: 10 },
];
const callsAt = (now: string) =>
  everyBucket({ bucketSeconds: 3600, buckets }, 5, Date.parse(now)).map((bucket) => bucket.calls);

test("quiet hours keep their place on the axis", () => {
  expect(callsAt("2030-01-01T12:30:00Z")).toEqual([0, 1, 0, 0, 9]);
});

test("a browser whose clock is behind loses no bucket", () => {
  expect(callsAt("2030-01-01T11:59:00Z")).toEqual([0, 0, 1, 0, 0, 9]);
});

test("mean latency is weighted by calls", () => {
  expect(totals(buckets)).toEqual({ calls: 10, errors: 1, meanDurationMs: 19 });
});
