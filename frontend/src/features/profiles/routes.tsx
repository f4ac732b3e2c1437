import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  { path: "/profiles", lazy: lazyPage(() => import("./ProfilesPage"), "ProfilesPage") },
];
