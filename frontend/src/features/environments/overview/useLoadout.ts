import { useQuery } from "@tanstack/react-query";
import { allPages, client } from "@/api/client";
import { serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import type { Tone } from "@/components/Badge";
import { denial } from "@/lib/permissions";

/** One thing that the environment asks for: a server of its own, or a ref to a shared one. */
export interface Wanted {
  ref: string;
  required: boolean;
  own?: Schema<"Server">;
  /** Absent for a disabled server, and for a user who may not read the ledger. */
  entry?: Schema<"LedgerEntry">;
}

export function homeOf({ project, name }: Schema<"Environment">): Home {
  return { scope: "environment", project, environment: name };
}

export function statusOf({ own, entry }: Wanted): { tone: Tone; flaw?: string } {
  if (own?.enabled === false) return { tone: "neutral", flaw: "disabled" };
  if (entry) return entry.reasons.length > 0 ? { tone: "warn", flaw: "not ready" } : { tone: "good" };
  // Without the ledger, what the server says of itself is all that is known.
  const lacksSecret = own?.warnings.some(({ code }) => code === "secret_missing" || code === "secret_destination");
  const unready = lacksSecret || (own?.needsTrust && !own.trusted) || own?.lastTest?.ok === false;
  return unready ? { tone: "warn", flaw: "not ready" } : { tone: "neutral" };
}

/** The environment's own servers and its shared refs, each with how it resolves. */
export function useLoadout(environment: Schema<"Environment">) {
  const { project, name, required = [], additional = [] } = environment;
  const servers = serversIn(homeOf(environment));
  const ledgerDenied = denial(environment, "projects:view", "tasks:create", "projects:admin");
  const readLedger = () =>
    allPages((page) =>
      client.GET("/projects/{project}/ledger", {
        params: { path: { project }, query: { ...page, environment: name } },
      }),
    );
  return useQuery({
    queryKey: [...servers.key, "with-ledger"],
    queryFn: () => Promise.all([allPages(servers.page), ledgerDenied ? [] : readLedger()]),
    select([own, ledger]) {
      const entries = new Map(ledger.map((entry) => [entry.ref.toLowerCase(), entry]));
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
