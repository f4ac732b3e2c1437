import { createBrowserRouter, type RouteObject } from "react-router";
import { SignInGate } from "@/features/auth/SignInGate";
import { CrashPage, NotFoundPage } from "./ErrorPages";
import { Shell } from "./Shell";

/** Each feature lists its pages in its own routes.tsx. A route with `handle: { wide: true }` gets the whole width. */
const features = import.meta.glob<RouteObject[]>("../features/*/routes.tsx", { eager: true, import: "routes" });

export const router = createBrowserRouter([
  {
    element: (
      <SignInGate>
        <Shell />
      </SignInGate>
    ),
    errorElement: <CrashPage />,
    hydrateFallbackElement: <div />,
    children: [
      {
        errorElement: <CrashPage />,
        children: [...Object.values(features).flat(), { path: "*", element: <NotFoundPage /> }],
      },
    ],
  },
]);
