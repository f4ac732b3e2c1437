import type { RouteObject } from "react-router";
import { lazyPage } from "@/lib/lazyPage";

export const routes: RouteObject[] = [{ path: "/import", lazy: lazyPage(() => import("./ImportPage"), "ImportPage") }];
