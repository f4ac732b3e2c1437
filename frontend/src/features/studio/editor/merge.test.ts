import { expect, test } from "vitest";
import { merge } from "./merge";

const file = (lines: string) => ({ f: lines.replaceAll(" ", "\n") });

test.each([
  ["a b c d e", "a b X d e", "1 b c d 2", "1 b X d 2"],
  ["a b c d e", "b c d e f", "a b 1 2 d e", "b 1 2 d e f"],
  ["a b", "a X", "a X", "a X"],
])("from %j, %j and %j make %j", (base, wanted, current, merged) => {
  expect(merge(file(base), file(wanted), file(current))).toEqual(file(merged));
});

test.each([
  ["a b c", "a X c", "a Y c"],
  ["a b c", "a c", "a b child c"],
])("from %j, %j and %j clash", (base, wanted, current) => {
  expect(() => merge(file(base), file(wanted), file(current))).toThrow("the same part of f");
});

test("files come and go apart from each other, but one that has changed is not removed", () => {
  expect(merge({ a: "", b: "" }, { b: "", constructor: "new" }, { a: "", b: "2", c: "" })).toEqual({
    b: "2",
    c: "",
    constructor: "new",
  });
  expect(() => merge({ a: "" }, {}, { a: "typed" })).toThrow();
});
