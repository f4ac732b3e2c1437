import type { Schema } from "@/api/types";
import { paths } from "./paths";

/** Where a ref was resolved. With its server, a remedy goes straight there and not through the ledger. */
export interface RefContext {
  project: string;
  environment: string;
  agent?: string;
  ref: string;
  /** For whom it was resolved, if that need not be the viewer. */
  user?: string;
  /** For a view in which another button is named Connect. */
  connectLabel?: string;
  server?: Pick<Schema<"ResolvedServer">, "scope" | "name" | "package" | "version" | "variables">;
}

type Remedy = [label: string, to: string];

/** The page on which a reason can be put right. */
export function remedyLink(reason: Schema<"Reason">, context: RefContext): { label: string; to: string } {
  const { project, environment, agent, ref, server } = context;
  const ledger = paths.ledger(project, { environment, agent, ref });
  const serverPage = server ? paths.server({ project, environment, ...server }, server.name) : ledger;
  const secret = paths.secrets(project, environment, { q: reason.subject });
  const otherValue: Remedy =
    server?.scope === "environment" ? ["Open the server", serverPage] : ["Overlay the value", ledger];
  const links: Record<Schema<"ReasonCode">, Remedy> = {
    no_candidate: ["Choose a target", ledger],
    ambiguous: ["Choose a target", ledger],
    target_missing: ["Choose a target", ledger],
    not_offered: ["Choose a target", ledger],
    opted_out: ["Review the opt-out", ledger],
    overlay_invalid: ["Edit the overlay", ledger],
    sign_in_required: ["My connections", paths.connections],
    test_failed: ["Open the server", serverPage], // Only old snapshots have it.
    secret_missing: ["Add the secret", paths.secrets(project, environment, { add: reason.subject })],
    secret_destination: ["Review the destination", secret],
    secret_unusable: ["Replace the value", secret],
    env_not_allowed: ["Allow the variable", paths.projectSettings(project)],
    untrusted: ["Review and trust", serverPage],
    address_blocked: ["Review and trust", serverPage],
    target_disabled: ["Open the server", serverPage],
    env_missing: otherValue,
    value_unusable: server?.variables?.some((row) => row.secret === reason.subject)
      ? ["Replace the value", secret]
      : otherValue,
    agent_unsupported: ["Open the server", serverPage],
    transport_unsupported: ["Open the server", serverPage],
    no_worker: ["Open the server", serverPage],
    no_sandbox: ["Open the server", serverPage],
    worker_not_shared: ["Open the server", serverPage],
  };
  const [label, to] = links[reason.code];
  return { label, to };
}
