import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  {
    path: "/projects/:project/mcps",
    lazy: lazyPage(() => import("./ProjectMcpsFrame"), "ProjectMcpsFrame"),
    children: [
      { index: true, lazy: lazyPage(() => import("./LedgerPage"), "LedgerPage") },
      { path: "servers", lazy: lazyPage(() => import("./ProjectServersPage"), "ProjectServersPage") },
      { path: "packages", lazy: lazyPage(() => import("./AttachedPackagesPage"), "AttachedPackagesPage") },
      { path: "profiles", lazy: lazyPage(() => import("./AttachedProfilesPage"), "AttachedProfilesPage") },
    ],
  },
];
