import { useQuery } from "@tanstack/react-query";
import { allPages, client } from "@/api/client";
import { serversIn } from "@/api/servers";
import type { Home, PageQuery, Schema } from "@/api/types";
import { holds } from "@/lib/permissions";

export function homeOf({ project, name }: Schema<"Environment">): Home {
  return { scope: "environment", project, environment: name };
}

export function seesServers(environment: Schema<"Environment">): boolean {
  return holds(environment, "projects:view", "environments:mcp-servers");
}

/** The environment's own servers, and how each ref that it asks for resolves. */
export function useLoadout(environment: Schema<"Environment">) {
  const { project, name } = environment;
  const servers = serversIn(homeOf(environment));
  const readiness = (query: PageQuery) =>
    client.GET("/projects/{project}/environments/{environment}/readiness", {
      params: { path: { project, environment: name }, query },
    });
  return useQuery({
    queryKey: [...servers.key, "with-readiness"],
    async queryFn() {
      const [own, entries] = await Promise.all([
        seesServers(environment) ? allPages(servers.page) : [],
        allPages(readiness),
      ]);
      return { own, entries };
    },
  });
}

export type Loadout = NonNullable<ReturnType<typeof useLoadout>["data"]>;
