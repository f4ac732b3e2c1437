import { useWindowEvent } from "@mantine/hooks";
import { useLayoutEffect } from "react";
import { type Guard, guards, unsavedEdits } from "@/lib/leaving";

/** While it is mounted, leaving the page asks first. Mount it beside unsaved edits, or say what else would be lost. */
export function LeaveGuard(props: Partial<Guard>) {
  const { title, text, stay, leave, inDialog } = { ...unsavedEdits, ...props };
  useLayoutEffect(() => {
    const guard = { title, text, stay, leave, inDialog };
    guards.set([...guards.get(), guard]);
    return () => guards.set(guards.get().filter((other) => other !== guard));
  }, [title, text, stay, leave, inDialog]);
  useWindowEvent("beforeunload", (event) => event.preventDefault());
  return null;
}
