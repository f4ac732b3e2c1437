import { useQuery } from "@tanstack/react-query";
import { bodyOf, client, ifMatch, type Precondition } from "./client";
import { unwrapping } from "./problem";
import type { Home, PageQuery, Schema } from "./types";

const collections = {
  environment: "/projects/{project}/environments/{environment}/mcp-servers",
  project: "/projects/{project}/mcp-servers",
  platform: "/mcp-servers",
  package: "/packages/{package}/versions/{version}/mcp-servers",
} as const;

const warningRoutes = {
  environment: "/projects/{project}/environments/{environment}/mcp-server-warnings",
  project: "/projects/{project}/mcp-server-warnings",
  platform: "/mcp-server-warnings",
} as const;

/** Where a server was saved, and under which name. */
export type Saved = Home & { name: string };

interface SaveQuery {
  dryRun?: boolean;
  trust?: boolean;
}

/** The calls on one collection of servers. */
export function serversIn(home: Home) {
  // The four collections have one shape, so one of them stands in for the types of all.
  const list = collections[home.scope] as typeof collections.environment;
  const item = `${list}/{name}` as const;
  const path = {
    project: home.project ?? "",
    environment: home.environment ?? "",
    package: home.package,
    version: home.version,
  };
  const at = (name: string) => ({ path: { ...path, name } });
  return {
    key: ["servers", home.scope, path],
    page: (query: PageQuery) => client.GET(list, { params: { path, query } }),
    /** A project's server is seen from an environment. */
    get: (name: string, environment?: string) =>
      bodyOf(client.GET(item, { params: { ...at(name), query: { environment } } })),
    create: (body: Schema<"ServerSpec">, query?: SaveQuery) =>
      bodyOf(client.POST(list, { params: { path, query }, body })),
    replace: (name: string, body: Schema<"ServerSpec">, headers: Precondition, query?: SaveQuery) =>
      bodyOf(client.PUT(item, { params: { ...at(name), query }, body, headers })),
    addCredential: ({ name, revision }: Schema<"Server">, body: Schema<"CredentialInput">) =>
      client.PUT(`${item}/credential`, { params: at(name), body, headers: ifMatch(revision) }),
    /** What saving would warn of. `replaces` is the saved name of the server that is being edited. */
    warnings: (body: Schema<"ServerSpec">, replaces?: string) =>
      home.scope === "package"
        ? bodyOf(client.POST("/template-warnings", { body }))
        : bodyOf(
            client.POST(warningRoutes[home.scope] as typeof warningRoutes.environment, {
              params: { path, query: { replaces } },
              body,
            }),
          ),
    remove: ({ name, revision }: Schema<"Server">, dryRun?: boolean) =>
      client.DELETE(item, { params: { ...at(name), query: { dryRun } }, headers: ifMatch(revision) }),
    trust: (name: string, body: Schema<"TrustRequest">) => client.PUT(`${item}/trust`, { params: at(name), body }),
    distrust: (name: string, dryRun?: boolean) =>
      client.DELETE(`${item}/trust`, { params: { ...at(name), query: { dryRun } } }),
    /** A project's server is tested with the secrets of an environment. */
    test: (name: string, environment?: string) =>
      bodyOf(
        client.POST(`${item}/test`, {
          params: { ...at(name), query: { environment } },
        }),
      ),
    connect: (name: string, environment?: string) =>
      bodyOf(client.POST(`${item}/connect`, { params: { ...at(name), query: { environment } } })),
    impact: (name: string) => bodyOf(client.GET(`${item}/impact`, { params: at(name) })),
    drifts: (name: string) => bodyOf(client.GET(`${item}/tool-drifts`, { params: at(name) })),
    processes: (name: string) => bodyOf(client.GET(`${item}/processes`, { params: at(name) })),
    callStats: (name: string, hours: number) =>
      bodyOf(client.GET(`${item}/call-stats`, { params: { ...at(name), query: { hours } } })),
  };
}

/** A command is always a project's. One that is added in an environment is saved to its project. */
export function homeFor(home: Home, { transport }: Schema<"ServerSpec">): Home {
  return home.scope === "environment" && transport === "stdio" ? { scope: "project", project: home.project } : home;
}

/** Saves a server, and has the environment ask for it if it goes to the project: both or neither. */
export async function addServer(home: Home, server: Schema<"ServerSpec">, trust?: boolean): Promise<Saved> {
  const target = homeFor(home, server);
  if (target === home) return serversIn(home).create(server, { trust });
  const body = { ...home, servers: [{ server }], keepLiterals: true, keepReferences: true, trust };
  await client.POST("/imports", { body }).catch(
    unwrapping(({ field, message }) => ({
      field: field.replace("servers[0].server.", ""),
      message: message.replace(`${server.name}: `, ""),
    })),
  );
  return { ...target, name: server.name };
}

export function serverQuery(home: Home, name: string, environment?: string) {
  const servers = serversIn(home);
  return { queryKey: [...servers.key, name, { environment }], queryFn: () => servers.get(name, environment) };
}

/** Changes some of a server's fields, unless someone else has edited it since it was read. */
export function updateServer(server: Schema<"Server">, edits: Partial<Schema<"ServerSpec">>, dryRun?: boolean) {
  return serversIn(server).replace(server.name, { ...server, ...edits }, ifMatch(server.revision), { dryRun });
}

export function useImpact(server: Schema<"Server">) {
  const servers = serversIn(server);
  return useQuery({
    queryKey: [...servers.key, server.name, "impact"],
    queryFn: () => servers.impact(server.name),
    staleTime: 0,
  });
}

export function testRef(project: string, environment: string, ref: string) {
  return bodyOf(
    client.POST("/projects/{project}/refs/{ref}/test", { params: { path: { project, ref }, query: { environment } } }),
  );
}

export function driftsQuery(server: Schema<"Server">) {
  const servers = serversIn(server);
  return {
    queryKey: [...servers.key, server.name, "drifts"],
    queryFn: () => servers.drifts(server.name),
    enabled: !!server.tools?.some((rule) => rule.digest),
  };
}
