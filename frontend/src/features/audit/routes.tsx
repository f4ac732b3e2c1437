import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [{ path: "/audit", lazy: lazyPage(() => import("./AuditPage"), "AuditPage") }];
