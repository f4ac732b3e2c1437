import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  {
    path: "/activity",
    lazy: lazyPage(() => import("./ActivityFrame"), "ActivityFrame"),
    children: [
      { index: true, lazy: lazyPage(() => import("./ChartsPage"), "ChartsPage") },
      { path: "calls", lazy: lazyPage(() => import("./CallLogPage"), "CallLogPage") },
    ],
  },
];
