import { type ChangeSpec, EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { changeTo, withChanges } from "./text";

const edit = (text: string, changes: ChangeSpec) =>
  withChanges(text, EditorState.create({ doc: text }).changes(changes));

test.each<[string, ChangeSpec, string]>([
  ["a\nb", { from: 3, insert: "\r\nc" }, "a\nb\nc"],
  ["a\r\nb", { from: 3, insert: "\nc" }, "a\r\nb\r\nc"],
  ["a\r\nb\nc\rd", { from: 1, insert: "!" }, "a!\r\nb\nc\rd"],
  ["a\r\nb\r\nc", { from: 1, to: 2 }, "ab\r\nc"],
  [
    "\r\n\r\na\r\nb",
    [
      { from: 2, to: 3, insert: "x" },
      { from: 4, insert: "y" },
    ],
    "\r\n\r\nx\r\nyb",
  ],
])("%j with %j becomes %j", (text, changes, wanted) => {
  expect(edit(text, changes)).toBe(wanted);
});

test("text from elsewhere changes only what differs", () => {
  expect(changeTo("a\nb\nc", "a\r\nx\r\nc")).toEqual({ from: 2, to: 3, insert: "x" });
  expect(changeTo("aa", "aaa")).toEqual({ from: 2, to: 2, insert: "a" });
  expect(changeTo("aaa", "")).toEqual({ from: 0, to: 3, insert: "" });
});
