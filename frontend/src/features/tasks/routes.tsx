import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [
  { path: "/tasks", lazy: lazyPage(() => import("./TasksPage"), "TasksPage") },
  { path: "/tasks/new", lazy: lazyPage(() => import("./launch/LaunchPage"), "LaunchPage") },
  {
    path: "/tasks/:id",
    lazy: lazyPage(() => import("./task/TaskFrame"), "TaskFrame"),
    children: [
      { index: true, lazy: lazyPage(() => import("./task/SnapshotPage"), "SnapshotPage") },
      { path: "calls", lazy: lazyPage(() => import("./task/CallsPage"), "CallsPage") },
      { path: "changes", lazy: lazyPage(() => import("./task/ChangesPage"), "ChangesPage") },
    ],
  },
];
