import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { FullResult, Reporter, TestCase, TestResult } from "@playwright/test/reporter";
import { previews } from "../../../frontend/src/api/reads";

/** The writes that only programs make. */
const notInDashboard = [
  "DELETE /auth/confirmations",
  "POST /auth/confirmation-requests",
  "POST /auth/exchange",
  "POST /auth/login-requests",
  "POST /auth/login-requests/{id}/claim",
  "POST /auth/logins",
  "POST /imports/test",
  "POST /projects/{project}/environments/{environment}/build-secrets",
  "POST /tasks/{id}/lease",
  "POST /tasks/{id}/server-status",
  "PUT /configuration",
  "PUT /projects/{project}/configuration",
];

/** The same buttons serve the servers of every scope. */
function withoutScope(write: string): string {
  return write.replace(/ \/.*\/mcp-servers/, " /mcp-servers");
}

/** Such as "PUT /projects/{project}". */
function writesOfApi(): string[] {
  const { paths } = JSON.parse(readFileSync(join(import.meta.dirname, "../../../openapi/openapi.json"), "utf8"));
  return Object.entries<object>(paths)
    .filter(([path]) => !previews.test(path))
    .flatMap(([path, item]) => Object.keys(item).map((method) => `${method.toUpperCase()} ${path}`))
    .filter((route) => !route.startsWith("GET "));
}

/** With EVERY_WRITE set, fails a run in which no test made one of the dashboard's writes, and so pressed it twice. */
export default class EveryWrite implements Reporter {
  private readonly made = new Set<string>();

  onTestEnd(_: TestCase, { annotations }: TestResult) {
    for (const { type, description = "" } of annotations) {
      if (type === "_write") this.made.add(withoutScope(description.replace("/api/v1", "")));
    }
  }

  async onEnd({ status }: FullResult) {
    if (!process.env.EVERY_WRITE) return;
    const isMade = (route: string) => {
      const pattern = new RegExp(`^${withoutScope(route).replace(/\{\w+\}/g, "[^/]+")}$`);
      return [...this.made].some((write) => pattern.test(write));
    };
    const missed = writesOfApi().filter((route) => !notInDashboard.includes(route) && !isMade(route));
    if (missed.length > 0) process.stderr.write(`No test presses a button for:\n  ${missed.join("\n  ")}\n`);
    return { status: missed.length > 0 ? "failed" : status };
  }
}
