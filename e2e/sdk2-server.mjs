// Serves tools whose output is no object with the TypeScript server SDK 2, on the socket that it inherits as fd 3.
// A request to /settings changes it: "unit" goes into every schema, and "only=2025" turns away later revisions.
// backend/e2e/pins_test.go runs it.
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createMcpHandler, fromJsonSchema, isLegacyRequest, McpServer } from "@modelcontextprotocol/server";

const outputs = (description) => ({
  list: { description, type: "array", items: { type: "number" } },
  either: {
    description,
    $schema: "https://json-schema.org/draft/2020-12/schema",
    anyOf: [{ $ref: "#/$defs/const" }, { type: "array", items: { $ref: "#" } }],
    $defs: { const: { type: "number", examples: [{ $ref: "#" }] } },
  },
  identified: { description, $id: "urn:example:tree", type: "array", items: { $ref: "#" } },
  recursive: {
    description,
    $schema: "https://json-schema.org/draft/2019-09/schema",
    type: "array",
    items: { $recursiveRef: "#" },
    contains: { $recursiveRef: "#", $ref: "#/items" },
    minContains: 0,
  },
  object: { description, type: "object", properties: { result: { type: "array" } }, required: ["result"] },
});

let unit = "metres";
let only2025 = false;

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "measures", version: "1" });
  for (const [name, schema] of Object.entries(outputs(`In ${unit}.`))) {
    server.registerTool(name, { outputSchema: fromJsonSchema(schema) }, () => ({
      content: [{ type: "text", text: "measured" }],
      structuredContent: name === "object" ? { result: [] } : [],
    }));
  }
  return server;
});

createServer(async (incoming, outgoing) => {
  const { method, headers } = incoming;
  const url = new URL(incoming.url, `http://${headers.host}`);
  if (url.pathname === "/settings") {
    unit = url.searchParams.get("unit") ?? unit;
    only2025 = url.searchParams.get("only") === "2025";
    return outgoing.end();
  }
  const request = new Request(url, { method, headers, body: method === "POST" ? await buffer(incoming) : undefined });
  if (only2025 && !(await isLegacyRequest(request))) return outgoing.writeHead(400).end();
  const response = await handler.fetch(request);
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  Readable.from(response.body ?? []).pipe(outgoing);
}).listen({ fd: 3 });
