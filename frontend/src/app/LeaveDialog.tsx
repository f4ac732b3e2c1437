import { Button } from "@mantine/core";
import { Dialog } from "@/components/Dialog";
import type { Guard } from "@/lib/leaving";

export function LeaveDialog({ guard, onStay, onLeave }: { guard: Guard; onStay: () => void; onLeave: () => void }) {
  const buttons = (
    <>
      <Button variant="default" onClick={onStay} data-autofocus>
        {guard.stay}
      </Button>
      <Button color="red" onClick={onLeave}>
        {guard.leave}
      </Button>
    </>
  );
  return (
    <Dialog title={guard.title} size={420} onClose={onStay} buttons={buttons}>
      {guard.text}
    </Dialog>
  );
}
