import { expect } from "@playwright/test";
import { connectAgent } from "./agent";
import type { Api, Schema } from "./api";
import type { Loadout } from "./loadout";
import type { Upstream } from "./upstream";

/** A name as long as a name can be, with nowhere to break it. */
const longest = (start: string) => start.padEnd(64, "_with_the_longest_name");

export const names = {
  project: longest("project"),
  environment: longest("environment"),
  package: longest("package"),
  platformServer: longest("platform"),
  projectServer: longest("shared"),
  environmentServer: longest("own"),
  template: longest("template"),
  secret: longest("secret"),
  profile: longest("profile"),
  role: longest("role"),
  team: longest("team"),
  tool: longest("tool"),
  email: `${longest("person")}@departments.of.a.large.company.example.com`,
};

const project = `/projects/${names.project}`;
const environment = `${project}/environments/${names.environment}`;

async function addServers(api: Api, url: string) {
  const description = `See ${url}`;
  const headers = [{ name: "Authorization", prefix: "Bearer ", secret: names.secret }];
  await api.put(`${environment}/secrets/${names.secret}`, { value: "t0ken", description });
  await api.addTrustedServer("/mcp-servers", {
    name: names.platformServer,
    url,
    description,
    headers: [{ name: "X-Key", value: "none" }],
  });
  await api.addTrustedServer(`${project}/mcp-servers`, { name: names.projectServer, url, headers });
  await api.post(`${environment}/mcp-servers`, { name: names.environmentServer, url, description, headers });
  await api.post(`${project}/mcp-servers`, { name: "untrusted", transport: "stdio", command: longest("command") });
  await api.put(`${project}/bindings/bound`, {
    target: { scope: "platform", name: names.platformServer },
    overlay: { headers: [{ name: "X-Key", secret: longest("missing") }] },
  });
  await api.put(environment, {
    name: names.environment,
    description,
    defaultAgent: "claude",
    additional: [names.projectServer, names.platformServer, "bound", "untrusted", longest("unbound")],
  });
  await api.post(`${environment}/mcp-servers/${names.environmentServer}/test`);
}

async function addPackageAndProfile(api: Api, url: string) {
  const [flow, node] = [longest("flow"), longest("node")];
  const files = {
    "package.yaml": JSON.stringify({
      schemaVersion: 1,
      name: names.package,
      version: "1.0.0",
      flows: [{ id: flow, path: "flow.yaml" }],
      mcps: [{ id: names.template, transport: "http", url }],
    }),
    "flow.yaml": JSON.stringify({
      schemaVersion: 1,
      name: flow,
      nodes: [
        { id: node, type: "ai_coding", settings: { mcps: [names.template] }, transitions: { success: "report" } },
        { id: "report", type: "ai_coding" },
      ],
    }),
  };
  await api.post("/packages", { files });
  await api.put(`${project}/packages/${names.package}`, { version: "1.0.0" });
  await api.post("/agent-profiles", { name: names.profile, agent: "claude", additional: [names.platformServer] });
  await api.put(`${project}/agent-profiles/${names.profile}`, {});
}

async function addPeople(api: Api) {
  const user = await api.post<Schema<"User">>("/users", { email: names.email, name: longest("Name") });
  await api.post("/roles", { name: names.role, permissions: ["projects:view", "tasks:create"] });
  await api.post("/teams", { name: names.team, members: [names.email] });
  await api.post("/grants", { team: names.team, role: "viewer", project: names.project });
  await api.post("/grants", {
    user: names.email,
    role: names.role,
    project: names.project,
    environment: names.environment,
  });
  await api.post("/tokens", { name: longest("token") });
  return user;
}

export function launchTask(api: Api, request: Schema<"LaunchRequest"> = {}) {
  return api.post<Schema<"Task">>(`${project}/launch`, { environment: names.environment, ...request });
}

/** Fills an installation with something for every page, under the longest names. Its project has no `default`. */
export async function fill(api: Api, loadout: Loadout, upstream: Upstream) {
  const url = `${upstream.url}?${longest("query")}=${longest("value")}`;
  upstream.tools[names.tool] = `Reads ${url}`;
  await api.post("/projects", { name: names.project, description: `See ${url}` });
  await api.post(`${project}/environments`, { name: names.environment });
  await api.post(`${project}/environments`, { name: "staging" });
  await api.delete(`${project}/environments/default`);
  await addServers(api, url);
  await addPackageAndProfile(api, url);
  const user = await addPeople(api);

  const task = await launchTask(api, { label: url, user: names.email });
  const agent = await connectAgent(loadout, task, names.environmentServer);
  await agent.callTool({ name: names.tool });
  await agent.close();
  await expect.poll(async () => (await api.get<Schema<"CallResults">>("/calls")).items).toHaveLength(1);
  const login = await api.post<{ id: string }>("/auth/login-requests", { host: longest("host") });
  return { user: user.id, task: task.id, login: login.id };
}

/** The IDs of what `fill` made. */
export type Sample = Awaited<ReturnType<typeof fill>>;

/** An address in the sample for a route's pattern. It fails for a parameter that it does not know. */
export function addressOf(pattern: string, sample: Sample): string {
  const values: Record<string, string> = {
    "projects/:project": names.project,
    "environments/:environment": names.environment,
    "packages/:package": names.package,
    "packages/:name": names.package,
    "versions/:version": "1.0.0",
    "mcps/:name": names.platformServer,
    "mcps/servers/:name": names.projectServer,
    ":environment/servers/:name": names.environmentServer,
    ":version/servers/:name": names.template,
    "users/:id": sample.user,
    "tasks/:id": sample.task,
    "confirm/:id?": sample.login,
    "connect/:id": "expired",
    "connected/:id?": "expired",
    "*": "nowhere",
  };
  return pattern.replace(/:\w+\??|\*/g, (parameter, at: number) => {
    const upToHere = pattern.slice(0, at) + parameter;
    const value = Object.entries(values).find(([end]) => upToHere.endsWith(`/${end}`))?.[1];
    if (!value) throw new Error(`The sample has nothing for ${upToHere}. Add it to addressOf.`);
    return value;
  });
}

/** Views that are not routes of their own. */
export const views = [
  `${project}/mcps/servers/untrusted`,
  `${project}/mcps?environment=${names.environment}&ref=bound`,
  `${project}/mcps?environment=${names.environment}&ref=${names.environmentServer}`,
  `/import?project=${names.project}&environment=${names.environment}`,
];
