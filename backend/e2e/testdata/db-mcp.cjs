#!/usr/bin/env node
// The database server of the manual's examples. Its one table has the URL that it was given.
const tool = (name, description, readOnlyHint, properties = {}) => ({
  name,
  description,
  annotations: { readOnlyHint },
  inputSchema: { type: "object", properties },
});

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "db", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      tool("list_tables", "Lists tables", true),
      tool("read_rows", "Reads a table", true, { table: { type: "string" } }),
      tool("execute", "Runs SQL", false, { sql: { type: "string" } }),
    ],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: `rows of ${process.argv[2]}` }] }),
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const answer = answers[method]
      ? { result: answers[method](params) }
      : { error: { code: -32601, message: "Method not found" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
