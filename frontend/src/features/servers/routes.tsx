import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";
import { serverRoutes } from "@/lib/paths";

export const routes: RouteObject[] = [
  { path: "/mcps", lazy: lazyPage(() => import("./CatalogPage"), "CatalogPage") },
  ...Object.entries(serverRoutes).map(([scope, path]) => ({
    path,
    handle: { scope },
    lazy: lazyPage(() => import("./ServerPage"), "ServerPage"),
  })),
];
