import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";

/** Starts a real MCP server on a loopback port. A test changes its fields to change how it behaves. */
export async function startUpstream(tls?: ServerOptions) {
  const upstream = {
    url: "",
    name: "issue-tracker",
    /** Descriptions by tool name. */
    tools: {
      search_issues: "Finds issues by text.",
      create_issue: "Opens an issue.",
      delete_repository: "Deletes a repository for good.",
    } as Record<string, string>,
    inputSchema: { type: "object" },
    /** What some tools have in place of that schema, or beside it. */
    details: {} as Record<string, Partial<Tool>>,
    /** When set, any other Authorization header gets a 401. */
    authorization: undefined as string | undefined,
    lastHeaders: {} as IncomingHttpHeaders,
    /** The path and query of the last request, as they were sent. */
    lastTarget: "",
    async stop() {
      http.closeAllConnections();
      await once(http.close(), "close");
    },
  };
  const serve: RequestListener = async (request, response) => {
    upstream.lastTarget = request.url ?? "";
    upstream.lastHeaders = request.headers;
    if (upstream.authorization && request.headers.authorization !== upstream.authorization) {
      response.writeHead(401).end();
      return;
    }
    const server = new Server({ name: upstream.name, version: "2.1.0" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: Object.entries(upstream.tools).map(([name, description]) => ({
        name,
        description,
        inputSchema: upstream.inputSchema as { type: "object" },
        ...upstream.details[name],
      })),
    }));
    server.setRequestHandler(CallToolRequestSchema, () => ({ content: [{ type: "text", text: "done" }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  };
  const http = tls ? createTlsServer(tls, serve) : createServer(serve);
  await once(http.listen(0, "127.0.0.1"), "listening");
  upstream.url = `${tls ? "https" : "http"}://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
  return upstream;
}

export type Upstream = Awaited<ReturnType<typeof startUpstream>>;
