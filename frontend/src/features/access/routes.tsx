import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  {
    path: "/access",
    lazy: lazyPage(() => import("./AccessFrame"), "AccessFrame"),
    children: [
      { index: true, lazy: lazyPage(() => import("./AccessFrame"), "FirstTab") },
      { path: "users", lazy: lazyPage(() => import("./users/UsersPage"), "UsersPage") },
      { path: "teams", lazy: lazyPage(() => import("./teams/TeamsPage"), "TeamsPage") },
      { path: "roles", lazy: lazyPage(() => import("./roles/RolesPage"), "RolesPage") },
      { path: "grants", lazy: lazyPage(() => import("./grants/GrantsPage"), "GrantsPage") },
      { path: "tokens", lazy: lazyPage(() => import("./tokens/MyTokensPage"), "MyTokensPage") },
    ],
  },
  { path: "/access/users/:id", lazy: lazyPage(() => import("./users/UserPage"), "UserPage") },
  { path: "/projects/:project/members", lazy: lazyPage(() => import("./grants/MembersPage"), "MembersPage") },
];
