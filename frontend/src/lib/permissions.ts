import type { Schema } from "@/api/types";

export type Permission = Schema<"Permission">;

/** Permissions of which one is enough. The first is the one to ask for. */
export type AnyOf = [Permission, ...Permission[]];

/** The signed-in user, a project or an environment: each lists what the user holds there. */
export interface Holder {
  permissions: Permission[];
}

const environmentAdmin = "an admin of the environment";
const projectAdmin = "an admin of the project";
const globalAdmin = "a global admin";

/**
 * Whom to ask for what takes a permission: the lowest kind of admin who holds it.
 * It names no people, since who holds a grant is known only to those who manage grants.
 */
export const whoCan: Record<Permission, string> = {
  "projects:view": projectAdmin,
  "tasks:create": projectAdmin,
  "environments:mcp-servers": environmentAdmin,
  "environments:secrets": environmentAdmin,
  "environments:build": environmentAdmin,
  "tasks:view_any": environmentAdmin,
  "tasks:revoke_any": environmentAdmin,
  "projects:admin": projectAdmin,
  "projects:delete": "an owner of the project",
  "catalog:manage": globalAdmin,
  "catalog:trust": globalAdmin,
  "packages:manage": globalAdmin,
  "projects:create": globalAdmin,
  "users:manage": globalAdmin,
  "audit:view": globalAdmin,
  "tasks:create_for_others": globalAdmin,
};

/** Whether a permission counts only where it is held on the installation. */
export function isInstallationWide(permission: Permission): boolean {
  return /^(catalog|packages|users):|^projects:create$/.test(permission);
}

export function holds(holder: Holder | undefined, ...anyOf: Permission[]): boolean {
  return anyOf.some((permission) => holder?.permissions.includes(permission));
}

/** Why the user may not do something and whom to ask, or undefined if they may. */
export function denial(holder: Holder | undefined, ...anyOf: AnyOf): string | undefined {
  if (holds(holder, ...anyOf)) return undefined;
  return `This needs the ${anyOf.join(" or ")} permission. Ask ${whoCan[anyOf[0]]}.`;
}

/** The permission that manages each scope's servers. */
export const managedWith: Record<Schema<"Scope">, Permission> = {
  environment: "environments:mcp-servers",
  project: "projects:admin",
  platform: "catalog:manage",
  package: "packages:manage",
};
