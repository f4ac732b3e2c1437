#!/usr/bin/env node
// A stdio server whose one tool runs a shell script. So does its first argument, if it has one, and the output is the
// tool's description, which a connection test shows too.
const { spawnSync } = require("node:child_process");

function run(script) {
  const { stdout, stderr } = spawnSync("sh", ["-c", script], {
    encoding: "utf8",
    env: { ...process.env, SERVER_PID: process.pid, SERVER_FILE: __filename },
  });
  return (stdout + stderr).trim();
}

const inputSchema = { type: "object", properties: { script: { type: "string" } } };

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "shell", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "sh", description: run(process.argv[2] ?? ""), inputSchema }],
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: run(params.arguments.script) }] }),
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const reply = answers[method]
      ? { result: answers[method](params) }
      : { error: { code: -32601, message: "Method not found" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
