import { expect, test } from "vitest";
import { nextVersion } from "./nextVersion";

test.each([
  ["1.0.0", [], "1.0.0"],
  ["1.0.9", ["1.0.9"], "1.0.10"],
  ["1.0.0", ["1.0.1", "1.0.0"], "1.0.2"],
  ["2027.01", ["2027.01"], "2027.02"],
  ["2.0.0-rc1", ["2.0.0-rc1"], "2.0.0-rc2"],
  ["stable", ["stable"], "stable.1"],
  ["99999999999999999999", ["99999999999999999999"], "100000000000000000000"],
])("%s, with %j taken, becomes %s", (current, taken, next) => {
  expect(nextVersion(current, taken)).toBe(next);
});
