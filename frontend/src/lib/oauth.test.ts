import { expect, test } from "vitest";
import type { Schema } from "@/api/types";
import { displacedByOAuth, paramLines, paramsOf, suggestsOAuth, withOAuth } from "./oauth";

const url = "https://mcp.example.com/mcp";
const authorization = { name: "authorization", secret: "token" };
const region = { name: "X-Region", value: "eu" };

test.each<[string, Schema<"Definition">, boolean]>([
  ["oauth_required", {}, true],
  ["oauth_required", { headers: [authorization] }, true],
  ["oauth_required", { oauth: {} }, false],
  ["unauthorized", { headers: [region] }, true],
  ["unauthorized", { headers: [{ name: "Authorization", value: "Bearer literal" }] }, false],
  ["unauthorized", { headers: [{ name: "X-Key", value: "env:KEY" }] }, false],
  ["unauthorized", { bearerTokenEnv: "env:TOKEN" }, false],
  ["unauthorized", { variables: [{ name: "KEY", secret: "key" }] }, false],
  ["timeout", {}, false],
])("%s from %j suggests OAuth: %s", (code, definition, suggests) => {
  expect(suggestsOAuth({ url, ...definition }, code)).toBe(suggests);
});

test("turning OAuth on takes away only what it names", () => {
  const definition = { url, delivery: "direct" as const, headers: [authorization, region] };
  expect(withOAuth(definition)).toEqual({ oauth: { account: "personal" }, delivery: "gateway", headers: [region] });
  expect(displacedByOAuth(definition)).toEqual(["its Authorization header", "direct delivery"]);
  expect(displacedByOAuth({ url, headers: [region] })).toEqual([]);
});

test("parameters pass through their lines unchanged", () => {
  const params = { claims: '{"a": "b=c, d"}', prompt: " login ", constructor: "=" };
  expect(paramsOf(paramLines(params))).toEqual(params);
  expect(paramsOf(["prompt=login", "bare", "prompt=consent"])).toEqual({ prompt: "consent", bare: "" });
});
