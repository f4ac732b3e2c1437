import type { Schema } from "@/api/types";
import { finishedRows } from "./rows";

type Spec = Schema<"ServerSpec">;

/** The editable fields of a server, for a form. */
export function draftOf(server: Spec): Spec {
  const { name, description, enabled, agents, startupTimeoutSeconds, tools, transport = "http" } = server;
  const { command, args, env, url, headers, bearerTokenEnv } = server;
  // A stdio server is always direct. Were that kept, a switch to http would put its credentials in the task.
  const delivery = transport === "stdio" ? undefined : server.delivery;
  return {
    name,
    description,
    enabled,
    agents,
    startupTimeoutSeconds,
    tools,
    transport,
    command,
    args,
    env,
    url,
    headers,
    bearerTokenEnv,
    delivery,
  };
}

/** What a form sends. It holds both transports' fields so that switching loses nothing, and only one set goes. */
export function specOf(draft: Spec): Spec {
  const { command, args, env, url, headers, bearerTokenEnv, delivery, ...common } = draft;
  const named = { ...common, name: draft.name.trim() };
  if (draft.transport === "stdio") return { ...named, command, args, env: finishedRows("env", env) };
  return {
    ...named,
    url: url?.trim(),
    headers: finishedRows("headers", headers),
    bearerTokenEnv: bearerTokenEnv?.trim(),
    delivery,
  };
}
