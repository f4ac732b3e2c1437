import { useEffect, useSyncExternalStore } from "react";
import { type Location, NavigationType, useBlocker } from "react-router";
import { lazyDialog } from "@/components/lazyDialog";
import { guards } from "@/lib/leaving";

const LeaveDialog = lazyDialog(async () => (await import("./LeaveDialog")).LeaveDialog);

/** Filters change the address and keep the page. The ledger's `ref` is what holds its drawer open. */
function viewAt({ pathname, search }: Location): string {
  return `${pathname} ${new URLSearchParams(search).get("ref")}`;
}

/** Asks before a navigation loses what a LeaveGuard stands for. */
export function LeaveBlocker() {
  const guard = useSyncExternalStore(guards.subscribe, guards.get).at(-1);
  const blocker = useBlocker(
    ({ currentLocation, nextLocation, historyAction }) =>
      viewAt(currentLocation) !== viewAt(nextLocation) &&
      guards.get().some(({ inDialog }) => !inDialog || historyAction === NavigationType.Pop),
  );
  useEffect(() => {
    // A save that was on its way has left nothing to lose.
    if (!guard) blocker.proceed?.();
  }, [guard, blocker]);
  return (
    blocker.state === "blocked" &&
    guard && <LeaveDialog guard={guard} onStay={blocker.reset} onLeave={blocker.proceed} />
  );
}
