import { expect, test } from "vitest";
import type { Schema } from "@/api/types";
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
