import { Text } from "@mantine/core";
import { bodyOf, client } from "@/api/client";
import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { FormDialog } from "@/components/FormDialog";
import { Time } from "@/components/Time";
import { useForm } from "@/hooks/useForm";
import { denial } from "@/lib/permissions";
import { defaultLifetime, LifetimeInput, secondsOf } from "../LifetimeInput";

export function TaskActions({ task }: { task: Schema<"Task"> }) {
  const path = { id: task.id };
  const denied = task.mayControl ? undefined : denial(undefined, "tasks:revoke_any");
  const end = (close: () => void) => (
    <ConfirmDialog
      title="End this task?"
      confirmLabel="End task"
      harmless
      action={() => client.POST("/tasks/{id}/end", { params: { path } })}
      onClose={close}
    >
      For a task whose work is done. Its token stops working, and it cannot be started again.
    </ConfirmDialog>
  );
  const revoke = (close: () => void) => (
    <ConfirmDialog
      title="Revoke this task?"
      confirmLabel="Revoke task"
      action={() => client.POST("/tasks/{id}/revoke", { params: { path } })}
      onClose={close}
    >
      For a task that must not go on. Its token stops working and its open streams are cut within a second. A secret
      that it could read is not taken back: change that where it was issued.
    </ConfirmDialog>
  );
  return (
    <>
      <ActionButton variant="default" denied={denied} dialog={(close) => <ExtendDialog task={task} onClose={close} />}>
        Extend
      </ActionButton>
      <ActionButton variant="default" denied={denied} dialog={end}>
        End
      </ActionButton>
      <ActionButton color="red" denied={denied} dialog={revoke}>
        Revoke
      </ActionButton>
    </>
  );
}

function ExtendDialog({ task: { id, expiresAt }, onClose }: { task: Schema<"Task">; onClose: () => void }) {
  const form = useForm({
    initial: { ttlSeconds: defaultLifetime },
    async save({ ttlSeconds }) {
      const body = { ttlSeconds: secondsOf(ttlSeconds) };
      const extended = await bodyOf(client.POST("/tasks/{id}/extend", { params: { path: { id } }, body }));
      // The API never shortens a task's life, and closing now would look as if it had.
      if (extended.expiresAt === expiresAt) throw fieldError("ttlSeconds", "the task already lasts longer than that");
    },
    onSaved: onClose,
  });
  return (
    <FormDialog title="Extend this task" size={440} submitLabel="Extend" form={form} onClose={onClose}>
      <Text size="sm">
        It expires <Time value={expiresAt} />. Its snapshot stays as it is.
      </Text>
      <LifetimeInput
        label="From now, keep it for"
        error={form.error("ttlSeconds")}
        value={form.values.ttlSeconds}
        onChange={(ttlSeconds) => form.set({ ttlSeconds })}
      />
    </FormDialog>
  );
}
