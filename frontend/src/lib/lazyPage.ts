import type { ComponentType } from "react";

/** A route's `lazy`, so that a page's code is fetched when it is first opened. */
export function lazyPage<Name extends string>(load: () => Promise<Record<NoInfer<Name>, ComponentType>>, name: Name) {
  return async () => ({ Component: (await load())[name] });
}
