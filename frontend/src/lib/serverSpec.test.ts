import { expect, test } from "vitest";
import type { Schema } from "@/api/types";
import { unfinishedRows, withMode } from "./rows";
import {
  draftOf,
  isDirect,
  isHosted,
  leftBehind,
  specOf,
  splitCommand,
  suggestedName,
  undeclaredVariables,
} from "./serverSpec";

const stdio: Schema<"ServerSpec"> = {
  name: "files",
  transport: "stdio",
  delivery: "direct",
  command: "files-mcp",
  args: ["--dir", "/opt/My Tools", ""],
  env: [{ name: "KEY", value: " ab$cd " }],
};

test("arguments and values pass through a form unchanged", () => {
  expect(specOf(draftOf(stdio))).toEqual(stdio);
});

test("a hosted server stays hosted through a form", () => {
  const hosted = { ...stdio, delivery: "gateway" as const };
  expect(specOf(draftOf(hosted))).toEqual(hosted);
});

test.each([
  ["stdio", undefined, "direct"],
  ["stdio", "direct", "direct"],
  ["stdio", "gateway", "hosted"],
  ["http", undefined, "proxied"],
  ["sse", "gateway", "proxied"],
  ["http", "direct", "direct"],
] as const)("%s with the delivery %s is %s", (transport, delivery, kind) => {
  expect(isDirect({ transport, delivery })).toBe(kind === "direct");
  expect(isHosted({ transport, delivery })).toBe(kind === "hosted");
});

test("switching to http sends no stdio field", () => {
  const switched = specOf({ ...draftOf(stdio), transport: "http", url: " https://mcp.example.com/mcp " });
  const url = "https://mcp.example.com/mcp";
  expect(switched).toEqual({ name: "files", transport: "http", delivery: "direct", url, headers: [] });
});

test("a switch of transport keeps what both have, and names what it leaves behind", () => {
  const shared = { variables: [{ name: "KEY", secret: "key" }], toolTimeoutSeconds: 90, projects: ["shop"] };
  const tls = { ca: "a CA", key: { secret: "client_key" } };
  const remote = { ...draftOf({ ...stdio, ...shared, cwd: "tools" }), transport: "http" as const, tls };
  expect(specOf(remote)).toEqual({ name: "files", transport: "http", delivery: "direct", headers: [], tls, ...shared });
  expect(leftBehind(remote)).toEqual(["command", "args", "cwd", "env"]);

  const back = { ...remote, transport: "stdio" as const };
  expect(specOf(back)).toEqual({ ...stdio, ...shared, cwd: "tools" });
  expect(leftBehind(back)).toEqual(["tls"]);
});

test("a name in braces is offered once, unless it is declared, a shell's or no name", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell's variable is the input
  const args = ["--db={DB}", "{DB}{db}", "${HOME}", '{"a":1}', "{1st}", "{KEY}"];
  const draft = { ...stdio, args, cwd: "{PWD}/x", url: "https://example.com/{T}", variables: [{ name: "KEY" }] };
  expect(undeclaredVariables(draft)).toEqual(["DB", "db", "PWD"]);
  expect(undeclaredVariables({ ...draft, transport: "http" })).toEqual(["T"]);
});

test("a default moves from one kind of reference to the other, and not to a literal", () => {
  const row = { name: "REGION", value: "env:REGION", prefix: "r-", default: "eu" };
  expect(withMode(row, "secret")).toEqual({ name: "REGION", secret: "", prefix: "r-", default: "eu" });
  expect(withMode(row, "literal")).toEqual({ name: "REGION", value: "" });
});

test("a Secret row with nothing chosen is refused, not sent as an empty literal", () => {
  expect(() => specOf({ ...stdio, env: [{ name: "KEY", secret: "" }] })).toThrow("choose a secret");
});

test("a field that the form does not know goes back as it came, and a read-only one does not", () => {
  const reply = { ...stdio, sandbox: { network: false }, revision: 7 };
  expect(specOf(draftOf(reply))).toEqual({ ...stdio, sandbox: { network: false } });
});

test("an unfinished row keeps its place when warnings are asked for", () => {
  const env = [
    { name: "", secret: "" },
    { name: "TOKEN ", value: "abc" },
  ];
  expect(specOf({ ...stdio, env }, unfinishedRows).env).toEqual([env[0], { name: "TOKEN", value: "abc" }]);
});

test("OAuth passes through a form whole, and is sent only while it has an account and a URL", () => {
  const oauth = { clientId: "id", clientSecret: { secret: "client" }, scopes: ["read"], params: { prompt: "login" } };
  const draft = draftOf({ name: "tracker", url: "https://mcp.example.com", oauth });
  expect(specOf(draft).oauth).toEqual({ ...oauth, account: "personal" });
  expect(specOf({ ...draft, oauth }).oauth).toBeUndefined();
  expect(specOf({ ...draft, transport: "stdio" }).oauth).toBeUndefined();
  expect(leftBehind({ ...draft, transport: "stdio" })).toEqual(["url", "oauth"]);
});

test.each([
  [" https://mcp.linear.app/mcp", "linear"],
  ["https://api.githubcopilot.com/mcp/{SET}", "githubcopilot"],
  ["https://Docs.mcp.example.com", "docs"],
  ["http://localhost:3000/mcp", "localhost"],
  ["http://127.0.0.1:3000", "server"],
  ["http://[::1]:3000", "server"],
  ["https://mcp.io", "server"],
  ["mcp.example", ""],
])("%s suggests the name %j", (url, name) => {
  expect(suggestedName(url)).toBe(name);
});

test.each([
  ["npx", ["npx"]],
  ["  npx  -y @scope/server@1.2 ", ["npx", "-y", "@scope/server@1.2"]],
  [`sh -c 'echo "$HOME"' ''`, ["sh", "-c", 'echo "$HOME"', ""]],
  [String.raw`"/my apps/run" --name="a \"b\" \c" d\ e`, ["/my apps/run", String.raw`--name=a "b" \c`, "d e"]],
  // A field drops the line break after a backslash.
  [String.raw`docker run \  -i image`, ["docker", "run", "-i", "image"]],
  ["echo it's", ["echo", "it's"]],
])("the command line %s is split as a shell would", (line, words) => expect(splitCommand(line)).toEqual(words));
