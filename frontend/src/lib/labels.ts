import type { Schema } from "@/api/types";
import { isHosted } from "./serverSpec";

export const agentLabels: Record<Schema<"Agent">, string> = {
  claude: "Claude",
  codex: "Codex",
  gemini: "Gemini",
  bob: "Bob",
  opencode: "OpenCode",
  copilot: "Copilot",
  editor: "Editor",
};

export const agentOptions = Object.entries(agentLabels).map(([value, label]) => ({
  value: value as Schema<"Agent">,
  label,
}));

/** In order of precedence. */
export const scopeLabels: Record<Schema<"Scope">, string> = {
  environment: "Environment",
  project: "Project",
  platform: "Platform",
  package: "Package",
};

/** The families that a server is limited to. */
export function agentList(agents: Schema<"Agent">[] = []): string {
  return agents.map((agent) => agentLabels[agent]).join(", ") || "All";
}

/** Where a grant applies, or where something happened. */
export function placeLabel({ project, environment }: { project?: string; environment?: string }): string {
  return [project, environment].filter(Boolean).join(" / ") || "Installation";
}

export function transportLabel(server: Pick<Schema<"Definition">, "transport" | "delivery">): string {
  return isHosted(server) ? "stdio · hosted" : (server.transport ?? "http");
}

/** Where a secret may go. */
export function destinationLabel(destination: string): string {
  return destination === "task" ? "The task itself" : destination.replace(/^hosted:/, "The hosted server ");
}
