import { type ComponentType, lazy, type ReactNode, Suspense, useDeferredValue } from "react";

/** Once React has shown a fallback, even an empty one, it keeps it for 300 ms. A deferred render shows none. */
function OnceLoaded({ children }: { children: ReactNode }) {
  const isDue = useDeferredValue(true, false);
  return <Suspense>{isDue && children}</Suspense>;
}

/** A dialog whose code is fetched when it is first opened. */
export function lazyDialog<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const Dialog = lazy(async () => ({ default: await load() }));
  return (props: Props) => (
    <OnceLoaded>
      <Dialog {...props} />
    </OnceLoaded>
  );
}
