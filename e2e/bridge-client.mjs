// Starts a stdio server as an editor does, calls some tools with an official TypeScript client, and prints what it saw.
// backend/e2e/bridge_clients_test.go runs it as: node bridge-client.mjs v1|v2 legacy|auto PLAN COMMAND ARGS...
// PLAN is a JSON object with two lists of tools: those that are awaited, and the calls to make then.
import { EventEmitter, once } from "node:events";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [version, mode, plan, command, ...args] = process.argv.slice(2);
const { awaited, calls } = JSON.parse(plan);
const sdk = version === "v2" ? { ...v2, ...v2Stdio } : { Client, StdioClientTransport };

const client = new sdk.Client({ name: "editor", version: "1" }, { versionNegotiation: { mode } });
const notifications = new EventEmitter();
client.fallbackNotificationHandler = async ({ method }) => notifications.emit(method);
await client.connect(new sdk.StdioClientTransport({ command, args, env: process.env }));

let tools;
for (;;) {
  const changed = once(notifications, "notifications/tools/list_changed");
  tools = (await client.listTools()).tools.map(({ name }) => name);
  if (awaited.every((name) => tools.includes(name))) break;
  await changed;
}

const results = {};
for (const name of calls) {
  results[name] = await client.callTool({ name, arguments: {} }).then(
    ({ content, isError }) => (isError ? "error: " : "") + content[0].text,
    ({ message }) => `error: ${message}`,
  );
}
await client.close();
process.stdout.write(JSON.stringify({ tools, results }));
