// Serves what gateway-client.mjs asks for over stdio, in any revision, with the TypeScript server SDK 2.
// backend/e2e/hosted_protocol_test.go hosts it. With the argument reject, it refuses the revisions before 2026.
import { once } from "node:events";
import { acceptedContent, inputRequired, inputResponse, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const say = (text) => ({ content: [{ type: "text", text }] });
const ask = (question) => inputRequired({ inputRequests: { question } });

function newServer() {
  const server = new McpServer(
    { name: "showcase", version: "1" },
    { capabilities: { resources: { subscribe: true } } },
  );
  server.server.setRequestHandler("resources/subscribe", () => ({}));
  let cancelled;

  const tools = {
    elicit({ inputResponses }) {
      const answer = acceptedContent(inputResponses, "question");
      const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
      return answer ? say(`hello ${answer.name}`) : ask(inputRequired.elicit({ message: "Who?", requestedSchema }));
    },
    fail: () => ({ ...say("failed"), isError: true }),
    sample({ inputResponses }) {
      const { result } = inputResponse(inputResponses, "question");
      const messages = [{ role: "user", content: { type: "text", text: "Any idea?" } }];
      return result ? say(result.content.text) : ask(inputRequired.createMessage({ maxTokens: 9, messages }));
    },
    async touch() {
      await server.server.sendResourceUpdated({ uri: "test://watched" });
      return say("touched");
    },
    async wait({ _meta, notify, signal }) {
      cancelled = once(signal, "abort").then(() => say("cancelled"));
      const params = { progressToken: _meta.progressToken, progress: 1, message: "waiting" };
      await notify({ method: "notifications/progress", params });
      return cancelled;
    },
    was_cancelled: () => cancelled,
  };
  for (const [name, tool] of Object.entries(tools)) server.registerTool(name, {}, ({ mcpReq }) => tool(mcpReq));
  return server;
}

serveStdio(newServer, { legacy: process.argv[2] });
