import type { Schema } from "@/api/types";

/** Why the caller may not do something, or undefined if they may. The holder is `me`, a project or an environment. */
export function denial(
  holder: { permissions: Schema<"Permission">[] } | undefined,
  permission: Schema<"Permission">,
): string | undefined {
  return holder?.permissions.includes(permission) ? undefined : `This needs the ${permission} permission.`;
}
