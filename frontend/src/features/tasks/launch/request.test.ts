import { expect, test } from "vitest";
import { limitFlags } from "./request";

test("limits become flags only where those say the same", () => {
  const limited = { name: "*", arguments: { repo: ["shop", "a b"] } };
  expect(limitFlags()).toEqual([]);
  expect(limitFlags({ github: { tools: [limited], deniedTools: ["delete_*"] } })).toEqual([
    "--limit github.repo=shop",
    "--limit 'github.repo=a b'",
    "--deny 'github=delete_*'",
  ]);
  expect(limitFlags({ docs: { tools: [{ name: "a" }, { name: "b" }] } })).toEqual(["--limit docs=a,b"]);
  expect(limitFlags({ github: { tools: [{ name: "a" }, limited] } })).toBeUndefined();
  expect(limitFlags({ docs: { tools: [{ name: "a", digest: "sha256:1" }] } })).toBeUndefined();
});
