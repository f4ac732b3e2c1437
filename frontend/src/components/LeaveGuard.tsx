import { Button, Group } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { type Location, useBlocker } from "react-router";
import { Dialog } from "./Dialog";

/** Filters change the address and keep the page. The ledger's `ref` is what holds its drawer open. */
function viewAt({ pathname, search }: Location): string {
  return `${pathname} ${new URLSearchParams(search).get("ref")}`;
}

/** While it is mounted, leaving the page asks first. Mount it beside unsaved edits, one at a time. */
export function LeaveGuard() {
  const blocker = useBlocker(({ currentLocation, nextLocation }) => viewAt(currentLocation) !== viewAt(nextLocation));
  useWindowEvent("beforeunload", (event) => event.preventDefault());
  if (blocker.state !== "blocked") return null;
  return (
    <Dialog
      title="Discard your changes?"
      size={420}
      onClose={blocker.reset}
      footer={
        <Group gap="xs" justify="flex-end">
          <Button variant="default" onClick={blocker.reset} data-autofocus>
            Keep editing
          </Button>
          <Button color="red" onClick={blocker.proceed}>
            Discard
          </Button>
        </Group>
      }
    >
      They have not been saved.
    </Dialog>
  );
}
