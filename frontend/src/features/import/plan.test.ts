import { expect, test } from "vitest";
import { edited, type Item, withoutCredentials } from "./plan";

const team = { name: "X-Team", value: "core" };
const item: Item = {
  sourceName: "1up",
  server: {
    name: "1up",
    url: "https://mcp.example.com/mcp",
    headers: [{ name: "Authorization", value: "Bearer ab$cd==" }, team],
  },
  notes: [],
  credentials: [{ list: "headers", slot: "Authorization", secret: "1up-authorization", prefix: "Bearer " }],
  chosen: true,
  keptLiteral: [],
};

test("a credential becomes a secret, byte for byte and without its prefix", () => {
  const { spec, secrets } = withoutCredentials(item, true);
  expect(secrets).toEqual([{ name: "1up-authorization", value: "ab$cd==" }]);
  expect(spec.headers).toEqual([{ name: "Authorization", prefix: "Bearer ", secret: "1up-authorization" }, team]);
});

test("where no secret can be stored, the value is left out for a host variable", () => {
  const { spec, secrets } = withoutCredentials(item, false);
  expect(secrets).toEqual([]);
  expect(spec.headers?.[0]).toEqual({ name: "Authorization", prefix: "Bearer ", value: "env:_1UP_AUTHORIZATION" });
});

test("a declined offer changes nothing", () => {
  expect(withoutCredentials({ ...item, keptLiteral: ["headers/Authorization"] }, true)).toEqual({
    spec: item.server,
    secrets: [],
  });
});

test("editing a credential's row withdraws its offer, and editing another field does not", () => {
  expect(
    edited(item, { ...item.server, headers: [{ name: "Authorization", value: "env:TOKEN" }] }).credentials,
  ).toEqual([]);
  expect(edited(item, { ...item.server, name: "renamed" }).credentials).toEqual(item.credentials);
});
