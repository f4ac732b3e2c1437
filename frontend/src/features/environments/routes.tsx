import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  {
    path: "/projects/:project/environments",
    children: [
      { index: true, lazy: lazyPage(() => import("./EnvironmentsPage"), "EnvironmentsPage") },
      { path: ":environment", lazy: lazyPage(() => import("./overview/OverviewPage"), "OverviewPage") },
      { path: ":environment/secrets", lazy: lazyPage(() => import("./secrets/SecretsPage"), "SecretsPage") },
      {
        path: ":environment/settings",
        lazy: lazyPage(() => import("./EnvironmentSettingsPage"), "EnvironmentSettingsPage"),
      },
    ],
  },
];
