// Drives the showcase server through the gateway with an official TypeScript client, and prints what it saw.
// The tests in backend/e2e run it as: node gateway-client.mjs v1|v2 http|sse URL [legacy]
// With stdio, the URL is the bridge's command as a JSON list, and TOOL_PREFIX is what that puts before each tool.
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as schemas from "@modelcontextprotocol/sdk/types.js";

const [version, kind, url, mode = kind === "sse" ? "legacy" : "auto"] = process.argv.slice(2);
const isV2 = version === "v2";
const sdk = isV2
  ? { ...v2, ...v2Stdio }
  : { Client, SSEClientTransport, StdioClientTransport, StreamableHTTPClientTransport };
const prefix = process.env.TOOL_PREFIX ?? "";

const client = new sdk.Client(
  { name: "gateway-test", version: "1" },
  { capabilities: { sampling: {}, elicitation: {} }, versionNegotiation: { mode } },
);
client.setRequestHandler(isV2 ? "elicitation/create" : schemas.ElicitRequestSchema, () => ({
  action: "accept",
  content: { name: "tester" },
}));
client.setRequestHandler(isV2 ? "sampling/createMessage" : schemas.CreateMessageRequestSchema, () => ({
  role: "assistant",
  model: "mock",
  content: { type: "text", text: "an idea" },
}));

const seen = {};
client.setNotificationHandler(
  isV2 ? "notifications/resources/updated" : schemas.ResourceUpdatedNotificationSchema,
  ({ params }) => {
    seen.updated = params.uri;
  },
);

function newTransport() {
  if (kind === "stdio") {
    const [command, ...args] = JSON.parse(url);
    return new sdk.StdioClientTransport({ command, args, env: process.env });
  }
  const Transport = kind === "sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;
  return new Transport(new URL(url), {
    requestInit: { headers: { Authorization: `Bearer ${process.env.TASK_TOKEN}` } },
  });
}

const transport = newTransport();
await client.connect(transport);
const isModern = client.getNegotiatedProtocolVersion?.() === "2026-07-28";
seen.generation = isModern ? "2026" : transport.sessionId ? "2025" : "legacy";

function call(name, options) {
  const params = { name: prefix + name, arguments: {} };
  const result = isV2 ? client.callTool(params, options) : client.callTool(params, undefined, options);
  return result.then(
    ({ content }) => content[0].text,
    (error) => error.message,
  );
}

const tools = [];
let cursor;
do {
  const page = await client.listTools(cursor ? { cursor } : undefined);
  tools.push(...page.tools.map((tool) => tool.name));
  cursor = page.nextCursor;
} while (cursor);
seen.tools = tools.join(" ");

seen.refused = await call("fail");
seen.elicit = await call("elicit");
seen.sample = await call("sample");

const waiting = new AbortController();
await call("wait", {
  signal: waiting.signal,
  onprogress: ({ message }) => {
    seen.progress = message;
    waiting.abort();
  },
});
seen.cancel = await call("was_cancelled");

const uri = "test://watched";
await (isModern ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
// A 2025 client opens the stream for notifications in its own time.
while (!seen.updated) await call("touch");

if (seen.generation === "2025") {
  if (tools.includes("resume")) seen.resume = await call("resume");
  await transport.terminateSession();
}
await client.close();
process.stdout.write(JSON.stringify(seen));
