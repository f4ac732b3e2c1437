import { expect, test } from "vitest";
import { exportCommand, queryOf, searchOf } from "./search";

const read = (query: string) => searchOf(new URLSearchParams(query));
const now = Date.parse("2027-01-10T12:00:00Z");

test("a period counts back from now, unless the URL has bounds of its own", () => {
  expect(queryOf(read("period=1h&tool=a"), now)).toEqual({ tool: "a", since: "2027-01-10T11:00:00.000Z" });
  expect(queryOf(read("period=constructor"), now)).toEqual({ since: "2027-01-03T12:00:00.000Z" });
  expect(queryOf(read("period=1h&until=2027-01-01T00:00:00Z"), now)).toEqual({
    since: "2026-12-25T00:00:00.000Z",
    until: "2027-01-01T00:00:00Z",
  });
});

test("a tool's name stays one word of the export command", () => {
  expect(exportCommand(read("tool=$(id) 'x'"))).toBe(
    `loadout calls --all-projects --tool '$(id) '\\''x'\\''' --since 7d --csv > calls.csv`,
  );
});
