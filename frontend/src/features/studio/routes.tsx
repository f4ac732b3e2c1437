import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  { path: "/packages", lazy: lazyPage(() => import("./packages/PackagesPage"), "PackagesPage") },
  {
    path: "/packages/:name",
    handle: { wide: true },
    lazy: lazyPage(() => import("./editor/EditorFrame"), "EditorFrame"),
    children: [
      { index: true, lazy: lazyPage(() => import("./graph/FlowsPage"), "FlowsPage") },
      { path: "mcps", lazy: lazyPage(() => import("./mcps/McpsPage"), "McpsPage") },
      { path: "yaml", lazy: lazyPage(() => import("./files/FilesPage"), "FilesPage") },
      { path: "versions", lazy: lazyPage(() => import("./packages/VersionsPage"), "VersionsPage") },
    ],
  },
];
