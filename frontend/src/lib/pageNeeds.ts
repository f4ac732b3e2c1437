import { matchPath } from "react-router";
import { serverRoutes } from "./paths";
import type { AnyOf } from "./permissions";

/** What the API asks of someone who reads a page's data. With no permissions listed, any grant will do. */
export interface Need {
  /** Where one of them must be held. An address that names no environment takes any of its project's. */
  at: "installation" | "anywhere" | "project" | "environment";
  anyOf?: AnyOf;
}

const environment = "/projects/:project/environments/:environment";
const anyGrant: Need = { at: "anywhere" };
const managesUsers: Need = { at: "installation", anyOf: ["users:manage"] };
const seesTasks: Need = {
  at: "anywhere",
  anyOf: ["projects:view", "tasks:create", "tasks:view_any", "tasks:revoke_any", "tasks:create_for_others"],
};

/** What shows an environment's servers. Without any of these, its overview says what the user can do. */
export const showsServers: AnyOf = ["projects:view", "tasks:create", "environments:mcp-servers", "projects:admin"];

export const showsLedger: AnyOf = ["projects:view", "tasks:create", "projects:admin"];

export const showsSecrets: AnyOf = [
  "projects:view",
  "environments:secrets",
  "tasks:create",
  "environments:mcp-servers",
];

/**
 * The first match counts. A page that is not here opens for everyone who sees its place.
 * This only hides links, since the API judges each request itself. every-role.spec.ts fails if it offers a refused page.
 */
const needs: Record<string, Need> = {
  "/mcps/*": anyGrant,
  "/packages/*": anyGrant,
  "/profiles": anyGrant,
  "/access/roles": anyGrant,
  "/access/users/*": managesUsers,
  "/access/teams": managesUsers,
  "/access/grants": { at: "anywhere", anyOf: ["users:manage", "projects:admin"] },
  "/audit": { at: "anywhere", anyOf: ["audit:view", "projects:admin"] },
  "/import": { at: "anywhere", anyOf: ["environments:mcp-servers", "projects:admin", "catalog:manage"] },
  "/tasks/new": { at: "anywhere", anyOf: ["tasks:create", "tasks:create_for_others"] },
  "/tasks/*": seesTasks,
  "/activity/*": seesTasks,
  "/projects/:project/members": { at: "project", anyOf: ["projects:admin", "users:manage"] },
  "/projects/:project/mcps": { at: "environment", anyOf: showsLedger },
  "/projects/:project/mcps/servers/*": { at: "project", anyOf: ["projects:view", "projects:admin"] },
  [serverRoutes.environment]: { at: "environment", anyOf: ["projects:view", "environments:mcp-servers"] },
  [`${environment}/secrets`]: { at: "environment", anyOf: showsSecrets },
};

/** What it takes to open an address, and the place that it names. */
export function needOf(address: string): (Need & { project?: string; environment?: string }) | undefined {
  const { pathname, searchParams } = new URL(address, window.location.origin);
  for (const [pattern, need] of Object.entries(needs)) {
    const params = matchPath(pattern, pathname)?.params;
    if (params) {
      return {
        ...need,
        project: params.project,
        environment: params.environment ?? searchParams.get("environment") ?? undefined,
      };
    }
  }
  return undefined;
}
