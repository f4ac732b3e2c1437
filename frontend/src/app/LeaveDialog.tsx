import { Button, Group } from "@mantine/core";
import { Dialog } from "@/components/Dialog";
import type { Guard } from "@/lib/leaving";

export function LeaveDialog({ guard, onStay, onLeave }: { guard: Guard; onStay: () => void; onLeave: () => void }) {
  const footer = (
    <Group gap="xs" justify="flex-end">
      <Button variant="default" onClick={onStay} data-autofocus>
        {guard.stay}
      </Button>
      <Button color="red" onClick={onLeave}>
        {guard.leave}
      </Button>
    </Group>
  );
  return (
    <Dialog title={guard.title} size={420} onClose={onStay} footer={footer}>
      {guard.text}
    </Dialog>
  );
}
