import type { Schema } from "@/api/types";
import { finishedRows, type ReadyRows } from "./rows";

type Spec = Schema<"ServerSpec">;

/** What only a reply has. The API ignores it, but a form would show it as part of someone else's conflicting edit. */
const readOnly: Record<Exclude<keyof Schema<"Server">, keyof Spec>, true> = {
  scope: true,
  project: true,
  environment: true,
  package: true,
  version: true,
  digest: true,
  trusted: true,
  needsTrust: true,
  trust: true,
  reviewed: true,
  unreviewed: true,
  warnings: true,
  lastTest: true,
  effects: true,
  revision: true,
  updatedAt: true,
};

/** A server for a form. A field that no form knows of is kept, and goes back as it came. */
export function draftOf(server: Spec): Spec {
  const editable = Object.fromEntries(Object.entries(server).filter(([field]) => !(field in readOnly)));
  const { name, transport = "http" } = server;
  // A stdio server is always direct. Were that kept, a switch to http would put its credentials in the task.
  const delivery = transport === "stdio" ? undefined : server.delivery;
  return { ...editable, name, transport, delivery };
}

/** What a form sends. It holds both transports' fields so that switching loses nothing, and only one set goes. */
export function specOf(draft: Spec, readyRows: ReadyRows = finishedRows): Spec {
  const { command, args, env, url, headers, bearerTokenEnv, delivery, ...common } = draft;
  const named = { ...common, name: draft.name.trim() };
  if (draft.transport === "stdio") return { ...named, command, args, env: readyRows("env", env) };
  return {
    ...named,
    url: url?.trim(),
    headers: readyRows("headers", headers),
    bearerTokenEnv: bearerTokenEnv?.trim(),
    delivery,
  };
}
