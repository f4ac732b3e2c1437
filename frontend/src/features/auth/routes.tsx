import { Navigate, type RouteObject } from "react-router";

// The gate shows the set-up form at any address. Once it is done, its link leads home.
export const routes: RouteObject[] = [{ path: "/setup", element: <Navigate to="/" replace /> }];
