import { useQuery } from "@tanstack/react-query";
import { allPages, client } from "@/api/client";
import { serversIn } from "@/api/servers";
import type { Home, PageQuery, Schema } from "@/api/types";
import type { Tone } from "@/components/Badge";

/** One thing that the environment asks for: a server of its own, or a ref to a shared one. */
export interface Wanted {
  ref: string;
  required: boolean;
  own?: Schema<"Server">;
  /** Absent for a disabled server, and for what the project decides if the user may not see the project. */
  entry?: Schema<"LedgerEntry">;
}

export function homeOf({ project, name }: Schema<"Environment">): Home {
  return { scope: "environment", project, environment: name };
}

export function statusOf({ own, entry }: Wanted): { tone: Tone; flaw?: string } {
  if (own?.enabled === false) return { tone: "neutral", flaw: "disabled" };
  if (!entry) return { tone: "neutral" };
  return entry.reasons.length > 0 ? { tone: "warn", flaw: "not ready" } : { tone: "good" };
}

/** The environment's own servers and its shared refs, each with how it resolves. */
export function useLoadout(environment: Schema<"Environment">) {
  const { project, name, required = [], additional = [] } = environment;
  const servers = serversIn(homeOf(environment));
  const readiness = (query: PageQuery) =>
    client.GET("/projects/{project}/environments/{environment}/readiness", {
      params: { path: { project, environment: name }, query },
    });
  return useQuery({
    queryKey: [...servers.key, "with-readiness"],
    queryFn: () => Promise.all([allPages(servers.page), allPages(readiness)]),
    select([own, resolved]) {
      const entries = new Map(resolved.map((entry) => [entry.ref.toLowerCase(), entry]));
      const wanted = (ref: string): Wanted => ({
        ref,
        required: required.includes(ref),
        entry: entries.get(ref.toLowerCase()),
      });
      return {
        own: own.map((server) => ({ ...wanted(server.name), own: server })),
        shared: [...new Set([...required, ...additional])].map(wanted),
      };
    },
  });
}

export type Loadout = NonNullable<ReturnType<typeof useLoadout>["data"]>;
