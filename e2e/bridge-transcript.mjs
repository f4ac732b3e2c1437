// Uses all that server-everything offers over stdio, and prints a transcript without times, IDs or the bridge's names.
// backend/e2e/bridge_differential_test.go runs it as: node bridge-transcript.mjs REF COMMAND ARGS...
// REF is that of the server among those that the bridge joins, or empty where nothing is renamed.
import { EventEmitter, once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks";
import * as schemas from "@modelcontextprotocol/sdk/types.js";

const [ref, command, ...args] = process.argv.slice(2);
const prefix = ref && `${ref}_`;
const transcript = {};

const client = new Client(
  { name: "editor", version: "1" },
  {
    taskStore: new InMemoryTaskStore(),
    capabilities: {
      sampling: {},
      elicitation: { form: {}, url: {} },
      roots: { listChanged: true },
      tasks: { list: {}, cancel: {}, requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
    },
  },
);

const questions = [];
const answering =
  (answer) =>
  async ({ method, params }, { taskStore }) => {
    questions.push({ method, params });
    if (!params.task) return answer(params);
    const task = await taskStore.createTask({ ttl: params.task.ttl });
    await taskStore.storeTaskResult(task.taskId, "completed", answer(params));
    return { task };
  };
client.setRequestHandler(
  schemas.CreateMessageRequestSchema,
  answering(({ messages }) => ({ role: "assistant", model: "mock", content: messages[0].content })),
);
client.setRequestHandler(
  schemas.ElicitRequestSchema,
  answering(({ mode }) => ({
    action: "accept",
    ...(mode !== "url" && { content: { name: "Ada", interpretation: "historical" } }),
  })),
);
const roots = [{ uri: "file:///first", name: "First" }];
client.setRequestHandler(schemas.ListRootsRequestSchema, () => ({ roots }));

// The client would drop progress that it reads together with the result.
client.removeNotificationHandler("notifications/progress");
const notifications = [];
const arrivals = new EventEmitter().setMaxListeners(0);
client.fallbackNotificationHandler = async (notification) => {
  notifications.push(notification);
  arrivals.emit("notification");
};

const heard = (method, matches = () => true) =>
  notifications.filter((it) => it.method === `notifications/${method}` && matches(it.params)).map((it) => it.params);

// until looks again after each notification, so a change that is not announced is never seen.
async function until(look) {
  for (;;) {
    const next = once(arrivals, "notification");
    const found = await look();
    if (found) return found;
    await next;
  }
}

// The loose schema keeps every member of a result.
const request = (method, params, options) =>
  client.request({ method, params }, schemas.ResultSchema, options).catch(({ code, message, data }) => ({
    error: { code, message, data },
  }));
const call = (name, input = {}, more = {}, options = {}) =>
  request("tools/call", { name: prefix + name, arguments: input, ...more }, options);
const named = async (kind) => (await request(`${kind}/list`))[kind].filter(({ name }) => name.startsWith(prefix));

async function record(label, pending) {
  const value = await pending;
  transcript[label] = value;
  return value;
}

await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await record("ping", request("ping"));
// The server adds the tools that depend on the client after the handshake, and this one last.
await until(async () => (await named("tools")).some(({ name }) => name.endsWith("trigger-elicitation-request-async")));
await record("tools", named("tools"));
if (!ref) {
  const handshake = [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()];
  await record("handshake", handshake);
}

await request("resources/templates/list");
const links = await record("links", call("get-resource-links", { count: 2 }));
// Beside another copy of the server, URIs are marked.
const base = links.content[1].uri.split("dynamic/")[0];
const isOthers = (uri) => uri.includes("://loadout.") && !uri.startsWith(base);
const own = (items) => items.filter((item) => !isOthers(item.uri ?? item.uriTemplate));
const resources = async () => own((await request("resources/list")).resources);

async function exerciseTools() {
  for (const [name, input] of [
    ["echo", { message: 'two\nlines, <b>&"quotes"</b> \u2028 é 😀' }],
    ["echo", { message: 7 }],
    ["get-sum", { a: 0.1, b: 1e21 }],
    ["get-tiny-image"],
    ["get-annotated-message", { messageType: "error", includeImage: true }],
    ["get-structured-content", { location: "Chicago" }],
    ["get-resource-reference", { resourceType: "Blob", resourceId: 3 }],
    ["trigger-sampling-request", { prompt: "Any idea?" }],
    ["trigger-elicitation-request"],
    ["trigger-url-elicitation", { url: "https://example.com/form", elicitationId: "form" }],
    ["trigger-url-elicitation", { url: "https://example.com/form", errorPath: true }],
  ]) {
    await record(`${name} ${JSON.stringify(input)}`, call(name, input));
  }
  const message = "large ".repeat(100_000);
  await record("large", (await call("echo", { message })).content?.[0].text === `Echo: ${message}`);
}

async function exercisePrompts() {
  await record("prompts", named("prompts"));
  for (const [name, input] of [
    ["simple-prompt"],
    ["args-prompt", { city: "Oslo" }],
    ["resource-prompt", { resourceType: "Text", resourceId: "2" }],
    ["resource-prompt", { resourceType: "Neither", resourceId: "2" }],
  ]) {
    await record(`${name} ${JSON.stringify(input)}`, request("prompts/get", { name: prefix + name, arguments: input }));
  }
  const completion = request("completion/complete", {
    ref: { type: "ref/prompt", name: `${prefix}completable-prompt` },
    argument: { name: "name", value: "" },
    context: { arguments: { department: "Sales" } },
  });
  await record("prompt's completion", completion);
}

async function exerciseResources() {
  const [{ uri }] = await record("resources", resources());
  await record("static resource", request("resources/read", { uri }));
  await record("linked resource", request("resources/read", { uri: links.content[2].uri }));
  await record("bad resource", request("resources/read", { uri: `${base}dynamic/text/none` }));

  const [template] = await record("templates", own((await request("resources/templates/list")).resourceTemplates));
  await record("template", request("resources/read", { uri: template.uriTemplate.replace("{resourceId}", "41") }));
  const completion = request("completion/complete", {
    ref: { type: "ref/resource", uri: template.uriTemplate },
    argument: { name: "resourceId", value: "7" },
  });
  await record("template's completion", completion);

  const made = await record("new link", call("gzip-file-as-resource", { name: "made.gz", data: "data:,content" }));
  await record("new resource", request("resources/read", { uri: made.content[0].uri }));
  await record(
    "new resource, listed",
    until(async () => (await resources()).find(({ name }) => name === "made.gz")),
  );
}

async function exerciseRoots() {
  await record("roots", call("get-roots-list"));
  roots.push({ uri: "file:///second" });
  await client.sendRootsListChanged();
  const changed = until(async () => {
    const result = await call("get-roots-list");
    return JSON.stringify(result).includes("file:///second") && result;
  });
  await record("changed roots", changed);
}

// The server logs each subscription, at the level info.
async function exerciseSubscriptionsAndLogging() {
  const [quiet, logged] = await resources();
  const logsOf = ({ name }) => heard("message", ({ data }) => data.includes(name));
  await record("level", request("logging/setLevel", { level: "error" }));
  await record("subscribe", request("resources/subscribe", { uri: quiet.uri }));
  await record("unsubscribe", request("resources/unsubscribe", { uri: quiet.uri }));
  await request("logging/setLevel", { level: "info" });
  await request("resources/subscribe", { uri: logged.uri });
  await until(() => logsOf(logged).length);
  await record("logs", [logsOf(quiet), logsOf(logged)]);

  await call("toggle-subscriber-updates");
  await record(
    "update",
    until(() => heard("resources/updated")[0]),
  );
  await call("toggle-subscriber-updates");
}

async function exerciseProgressAndCancellation() {
  const progress = (token) => heard("progress", ({ progressToken }) => progressToken === token);
  const operate = (progressToken, input, options) =>
    call("trigger-long-running-operation", input, { _meta: { progressToken } }, options);
  for (const token of [7, "seven"]) {
    await record(`progress ${token}`, [await operate(token, { duration: 0.03, steps: 3 }), progress(token)]);
  }

  const user = new AbortController();
  const cancelled = operate("cancelled", { duration: 600, steps: 3000 }, { signal: user.signal });
  await until(() => progress("cancelled").length);
  user.abort("no longer needed");
  await record("cancelled", cancelled);
  await record("after cancelling", call("echo", { message: "still here" }));
}

async function exerciseTasks() {
  const research = (input) => call("simulate-research-query", input, { task: { ttl: 300_000 } });
  const { task } = await research({ topic: "tides", ambiguous: true });
  const { task: unwanted } = await research({ topic: "nothing" });
  const isOurs = ({ taskId }) => taskId === task.taskId;
  await record("task", Object.keys(task).sort());
  await record("task, cancelled", request("tasks/cancel", { taskId: unwanted.taskId }));
  const result = await record("task's result", request("tasks/result", { taskId: task.taskId }));
  await record("task, read", request("tasks/get", { taskId: task.taskId }));
  await record("task, listed", (await request("tasks/list")).tasks?.filter(isOurs));
  const related = [result, ...questions.map(({ params }) => params)].map(
    ({ _meta }) => _meta?.[schemas.RELATED_TASK_META_KEY],
  );
  await record("task, related", related.filter(Boolean).map(isOurs));
  await record("task's statuses", [...new Set(heard("tasks/status", isOurs).map(({ status }) => status))]);
}

await exerciseTools();
await exercisePrompts();
await exerciseResources();
await exerciseRoots();
await exerciseSubscriptionsAndLogging();
await Promise.all([
  exerciseProgressAndCancellation(),
  exerciseTasks(),
  record("sampling as a task", call("trigger-sampling-request-async", { prompt: "Later?" })),
  record("elicitation as a task", call("trigger-elicitation-request-async")),
]);
await record("questions", questions.map((question) => JSON.stringify(question, comparable)).sort());
await client.close();

function comparable(key, value) {
  if (typeof value !== "string") return value;
  if (key === "taskId") return "ID";
  if (key === "name" && value.startsWith(prefix)) return value.slice(prefix.length);
  if (key === "uri" || key === "uriTemplate") return value.replace(`://loadout.${ref}/`, "://");
  return (key === "blob" ? atob(value) : value)
    .replace(/from session \S+/, "")
    .replace(/[\da-f-]{32,36}/g, "ID")
    .replace(/\d+:\d\d:\d\d(\.\d+Z|\s[AP]M)?/g, "TIME")
    .replace(/\d{4}-\d\d-\d\dT/g, "");
}

process.stdout.write(JSON.stringify(transcript, comparable), () => process.exit());
