import { Navigate, type RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  { path: "/", lazy: lazyPage(() => import("./ProjectsPage"), "ProjectsPage") },
  { path: "/projects", element: <Navigate to="/" replace /> },
  { path: "/projects/:project", element: <Navigate to="environments" replace /> },
  { path: "/projects/:project/settings", lazy: lazyPage(() => import("./ProjectSettingsPage"), "ProjectSettingsPage") },
];
