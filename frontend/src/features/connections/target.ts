import { allPages, bodyOf, client } from "@/api/client";
import { serversIn, testRef } from "@/api/servers";
import type { PageQuery, Schema } from "@/api/types";
import type { ConnectTarget } from "@/lib/connecting";
import { sameName } from "@/lib/names";

export function startSignIn({ home, name, project = "", environment }: ConnectTarget) {
  if (home) return serversIn(home).connect(name, environment);
  const params = { path: { project, ref: name }, query: { environment } };
  return bodyOf(client.POST("/projects/{project}/refs/{ref}/connect", { params }));
}

export function testTarget({ home, name, project = "", environment }: ConnectTarget) {
  return home ? serversIn(home).test(name, environment) : testRef(project, environment ?? "", name);
}

/** The saved server that a target stands for. */
export async function serverOf({ home, name, project = "", environment }: ConnectTarget): Promise<Schema<"Server">> {
  if (home) return serversIn(home).get(name);
  const params = (page: PageQuery) => ({ params: { path: { project }, query: { ...page, environment, q: name } } });
  for (const list of ["ledger", "ref-choices"] as const) {
    const entries = await allPages((page) => client.GET(`/projects/{project}/${list}`, params(page)));
    const server = entries.find(({ ref }) => sameName(ref, name))?.server;
    if (server) return serversIn({ project, environment, ...server }).get(server.name);
  }
  throw new Error(`${name} no longer stands for a server in ${project}.`);
}
