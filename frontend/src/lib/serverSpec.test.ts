import { expect, test } from "vitest";
import type { Schema } from "@/api/types";
import { unfinishedRows } from "./rows";
import { draftOf, specOf } from "./serverSpec";

const stdio: Schema<"ServerSpec"> = {
  name: "files",
  transport: "stdio",
  delivery: "direct",
  command: "files-mcp",
  args: ["--dir", "/opt/My Tools", ""],
  env: [{ name: "KEY", value: " ab$cd " }],
};

test("arguments and values pass through a form unchanged", () => {
  expect(specOf(draftOf(stdio))).toEqual({ ...stdio, delivery: undefined });
});

test("switching to http sends no stdio field, and leaves delivery to the safe default", () => {
  const switched = specOf({ ...draftOf(stdio), transport: "http", url: " https://mcp.example.com/mcp " });
  expect(switched).toEqual({ name: "files", transport: "http", url: "https://mcp.example.com/mcp", headers: [] });
});

test("a Secret row with nothing chosen is refused, not sent as an empty literal", () => {
  expect(() => specOf({ ...stdio, env: [{ name: "KEY", secret: "" }] })).toThrow("choose a secret");
});

test("a field that the form does not know goes back as it came, and a read-only one does not", () => {
  const reply = { ...stdio, sandbox: { network: false }, revision: 7 };
  expect(specOf(draftOf(reply))).toEqual({ ...stdio, delivery: undefined, sandbox: { network: false } });
});

test("an unfinished row keeps its place when warnings are asked for", () => {
  const env = [
    { name: "", secret: "" },
    { name: "TOKEN ", value: "abc" },
  ];
  expect(specOf({ ...stdio, env }, unfinishedRows).env).toEqual([env[0], { name: "TOKEN", value: "abc" }]);
});
