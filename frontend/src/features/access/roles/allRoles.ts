import { allPages, client } from "@/api/client";

/** The built-in roles from the least to the most, since each is described by what it adds, and then the custom ones. */
export async function allRoles(q?: string) {
  const roles = await allPages((page) => client.GET("/roles", { params: { query: { ...page, q } } }));
  const builtIn = roles
    .filter((role) => role.builtIn)
    .sort((one, other) => one.permissions.length - other.permissions.length);
  return [...builtIn, ...roles.filter((role) => !role.builtIn)];
}
