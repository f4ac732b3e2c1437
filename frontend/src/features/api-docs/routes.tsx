import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [{ path: "/api-docs", lazy: lazyPage(() => import("./ApiPage"), "ApiPage") }];
