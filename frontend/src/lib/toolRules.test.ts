import { expect, test } from "vitest";
import { allowingOnly, formatValue, parseValue, withRules } from "./toolRules";

test.each([
  ["shop", "shop"],
  ["42", 42],
  ["-1", -1],
  ["false", false],
  ['"42"', "42"],
  ['"true"', "true"],
  ['""', ""],
  ['" a "', " a "],
  ['"\\"a\\""', '"a"'],
  ['"open', '"open'],
  ["007", "007"],
  ["1.5", "1.5"],
  ["1e3", "1e3"],
  ["9007199254740993", "9007199254740993"],
])("%s is typed for %j, and shown for it", (typed, value) => {
  expect(parseValue(typed)).toBe(value);
  expect(formatValue(value)).toBe(typed);
});

test("pinning a tool keeps its arguments, and its place among the rules", () => {
  const limited = { name: "push", arguments: { repo: ["shop"] } };
  expect(withRules([limited, { name: "get_*" }], [{ name: "list" }, { name: "push", digest: "d" }])).toEqual([
    { ...limited, digest: "d" },
    { name: "get_*" },
    { name: "list" },
  ]);
});

test("unticking the last tool allows none, and ticking one keeps the other denials", () => {
  const none = allowingOnly({ tools: [{ name: "get" }], deniedTools: ["drop"] }, []);
  expect(none).toEqual({ tools: [], deniedTools: ["drop", "*"] });
  expect(allowingOnly(none, [{ name: "list" }])).toEqual({ tools: [{ name: "list" }], deniedTools: ["drop"] });
});
