import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { duration, relativeTime, revealHidden, shellWord } from "./format";

test.each(["plain", "", "My Tools", "it's", "$HOME `id`", 'a"b\\c', "two\nlines", "*"])(
  "a shell reads %j back unchanged",
  (word) => {
    expect(execFileSync("sh", ["-c", `printf '[%s]' ${shellWord(word)}`], { encoding: "utf8" })).toBe(`[${word}]`);
  },
);

test.each([
  ["2030-01-01T11:59:40Z", "just now"],
  ["2030-01-01T11:15:00Z", "45 minutes ago"],
  ["2030-01-31T11:59:59Z", "in 30 days"],
])("%s is %s at noon on New Year's Day", (time, words) => {
  expect(relativeTime(time, Date.parse("2030-01-01T12:00:00Z"))).toBe(words);
});

test("durations use the unit that reads best", () => {
  expect([0.2, 41.7, 999.7, 15_300].map(duration)).toEqual(["<1 ms", "42 ms", "1.0 s", "15.3 s"]);
});

test("hidden characters are spelled out, and the rest is kept", () => {
  expect(revealHidden("café\n\u202eevil\u{e0041}")).toBe("café\n\\u{202e}evil\\u{e0041}");
});
