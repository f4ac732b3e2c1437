import { type ComponentType, lazy, Suspense, useDeferredValue } from "react";

/** A dialog whose code is fetched when it is first opened. */
export function lazyDialog<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const Dialog = lazy(async () => ({ default: await load() }));
  return function LazyDialog(props: Props) {
    // Once React has shown a fallback, even an empty one, it keeps it for 300 ms. A deferred render shows none.
    const opened = useDeferredValue(true, false);
    return <Suspense>{opened && <Dialog {...props} />}</Suspense>;
  };
}
