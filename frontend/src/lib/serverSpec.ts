import type { Schema } from "@/api/types";
import { originOf } from "./oauth";
import { finishedRows, type ReadyRows } from "./rows";

type Spec = Schema<"ServerSpec">;

/**
 * What only a reply has, which the build reads from the OpenAPI document.
 * The API ignores it, but a form would show it as part of someone else's conflicting edit.
 */
declare const READ_ONLY_SERVER_FIELDS: string[];

type Delivered = Pick<Spec, "transport" | "delivery">;

/** Whether Loadout runs the server's command. */
export function isHosted({ transport, delivery }: Delivered): boolean {
  return transport === "stdio" && delivery === "gateway";
}

/** Whether the task reaches the server by itself. With no delivery given, a command is direct and a URL is not. */
export function isDirect({ transport, delivery }: Delivered): boolean {
  return delivery ? delivery === "direct" : transport === "stdio";
}

/** A server for a form. A field that no form knows of is kept, and goes back as it came. */
export function draftOf(server: Spec): Spec {
  const editable = Object.entries(server).filter(([field]) => !READ_ONLY_SERVER_FIELDS.includes(field));
  const { name, transport = "http" } = server;
  // In a draft, OAuth with no account is off. Its settings stay, in case it is turned on again.
  const oauth = server.oauth && { ...server.oauth, account: server.oauth.account || "personal" };
  return { ...Object.fromEntries(editable), name, transport, oauth };
}

/** A draft holds both transports' fields, so that switching loses nothing. This parts them. */
function byTransport({ command, args, cwd, env, url, headers, bearerTokenEnv, tls, oauth, ...common }: Spec) {
  const remote = { url, headers, bearerTokenEnv, tls, oauth: oauth?.account && oauth };
  return { common, stdio: { command, args, cwd, env }, remote };
}

/** A name for a server that was given none: linear, for https://mcp.linear.app/mcp. */
export function suggestedName(url = ""): string {
  const labels = originOf(url.trim()) ? new URL(url).hostname.split(".") : [];
  if (labels.length === 0) return "";
  const named = labels.length > 1 ? labels.slice(0, -1) : labels;
  return named.find((label) => /^[a-z][\w-]*$/.test(label) && !["mcp", "api", "www"].includes(label)) ?? "server";
}

/** What a form sends: of the two transports' fields, only one set. */
export function specOf(draft: Spec, readyRows: ReadyRows = finishedRows): Spec {
  const { common, stdio, remote } = byTransport(draft);
  const variables = draft.variables && readyRows("variables", draft.variables);
  const shared = { ...common, name: draft.name.trim(), variables };
  if (draft.transport === "stdio") return { ...shared, ...stdio, env: readyRows("env", stdio.env) };
  return {
    ...shared,
    ...remote,
    url: remote.url?.trim(),
    headers: readyRows("headers", remote.headers),
    bearerTokenEnv: remote.bearerTokenEnv?.trim(),
  };
}

export type TransportField = keyof (Parts["stdio"] & Parts["remote"]);
type Parts = ReturnType<typeof byTransport>;

/** Whether a field holds anything. */
export function isFilled(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(isFilled) : !!value;
}

/** The filled fields that a save would leave behind, since they are the other transport's. */
export function leftBehind(draft: Spec): TransportField[] {
  const other: Partial<Spec> = byTransport(draft)[draft.transport === "stdio" ? "remote" : "stdio"];
  return (Object.keys(other) as TransportField[]).filter((field) => isFilled(other[field]));
}

/** The names in braces that no variable has. The API takes them for text, as it does a shell's `${NAME}`. */
export function undeclaredVariables({ transport, url, args = [], cwd, variables = [] }: Spec): string[] {
  const text = (transport === "stdio" ? [...args, cwd] : [url]).join("\n");
  const names = new Set(text.match(/(?<=(?<!\$)\{)[A-Za-z_]\w*(?=\})/g));
  return [...names].filter((name) => !variables.some((row) => row.name.trim() === name));
}

/** The words of a pasted command line, by a POSIX shell's rules for quotes. Nothing is expanded. */
export function splitCommand(line: string): string[] {
  const words = line.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\\S|\\ (?=\S)|[^\s\\])+/g) ?? [];
  return words.map((word) =>
    word.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g,
      (_, single, double, escaped) => single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped,
    ),
  );
}
