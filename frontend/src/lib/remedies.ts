import type { Schema } from "@/api/types";
import { paths } from "./paths";
import { managedWith, type Permission } from "./permissions";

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

export interface Remedy {
  label: string;
  /** The page on which it is applied. */
  to: string;
  permission: Permission;
  /** What to ask of someone who holds that. */
  request: string;
}

/** How a reason is put right. `secret` is the one that it is about, if the user's own value of that could mend it. */
export function remedyOf(reason: Schema<"Reason">, context: RefContext, secret?: Schema<"Secret">): Remedy {
  const { project, environment, agent, ref, server } = context;
  const { code, subject } = reason;
  const ledger = paths.ledger(project, { environment, agent, ref });
  const serverPage = server ? paths.server({ project, environment, ...server }, server.name) : ledger;
  const remedy = (label: string, to: string, permission: Permission, request = label.toLowerCase()): Remedy => ({
    label,
    to,
    permission,
    request,
  });
  const inLedger = (label: string) => remedy(label, ledger, "projects:admin");
  const onServer = (request: string, permission = managedWith[server?.scope ?? "project"]) =>
    remedy("Open the server", serverPage, permission, request);
  const ofSecret = (label: string, request: string) =>
    remedy(
      label,
      paths.secrets(project, environment, { q: subject }),
      secret?.personal || secret?.forAllProjects ? "tasks:create" : "environments:secrets",
      request,
    );

  const chooseTarget = inLedger("Choose a target");
  const trust = remedy("Review and trust", serverPage, "catalog:trust", "review and trust the server");
  const replaceValue = ofSecret("Replace the value", `replace the value of ${subject}`);
  const otherValue = server?.scope === "environment" ? onServer("change the value") : inLedger("Overlay the value");
  const mendWorker = onServer("set up the worker", "catalog:manage");
  const remedies: Record<Schema<"ReasonCode">, Remedy> = {
    no_candidate: chooseTarget,
    ambiguous: chooseTarget,
    target_missing: chooseTarget,
    not_offered: chooseTarget,
    opted_out: inLedger("Review the opt-out"),
    overlay_invalid: inLedger("Edit the overlay"),
    sign_in_required: remedy("My connections", paths.connections, "tasks:create"),
    test_failed: onServer("test the server"), // Only old snapshots have it.
    secret_missing: remedy(
      secret ? "Set my value" : "Add the secret",
      paths.secrets(project, environment, { add: subject }),
      secret ? "tasks:create" : "environments:secrets",
      `add the secret ${subject}`,
    ),
    secret_destination: ofSecret("Review the destination", `approve the destination of ${subject}`),
    secret_unusable: replaceValue,
    env_not_allowed: remedy("Allow the variable", paths.projectSettings(project), "catalog:trust"),
    untrusted: trust,
    address_blocked: trust,
    target_disabled: onServer("enable the server"),
    env_missing: otherValue,
    value_unusable: server?.variables?.some((row) => row.secret === subject) ? replaceValue : otherValue,
    agent_unsupported: onServer("offer the server to this agent"),
    transport_unsupported: onServer("change the server's transport"),
    no_worker: mendWorker,
    no_sandbox: mendWorker,
    worker_not_shared: mendWorker,
  };
  return remedies[code];
}
