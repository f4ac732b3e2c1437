import { Button, Group, Stack } from "@mantine/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { FormState } from "@/hooks/useForm";
import { ActionButton } from "./ActionButton";
import { Dialog, type DialogProps } from "./Dialog";
import { FormProblem } from "./FormProblem";
import { LeaveGuard } from "./LeaveGuard";
import { Notice } from "./Notice";

interface Props extends Pick<DialogProps, "title" | "size" | "children"> {
  form: FormState;
  onClose: () => void;
  submitLabel?: string;
  denied?: string;
  /** Stays in view over the buttons. */
  note?: ReactNode;
  /** Shown at the start of the footer. */
  aside?: ReactNode;
  /** Shown beside the submit button. */
  actions?: ReactNode;
}

/** A form in a dialog. Put `data-autofocus` on its first field. */
export function FormDialog({ form, onClose, submitLabel = "Save", denied, note, aside, actions, ...dialog }: Props) {
  const [leaving, setLeaving] = useState(false);
  const foot = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!form.failure) return;
    foot.current?.closest("form")?.querySelector("[aria-invalid=true]")?.scrollIntoView({ block: "center" });
  }, [form.failure]);
  const footer = (
    <Stack ref={foot} gap="sm">
      {form.dirty && <LeaveGuard inDialog />}
      {note}
      <FormProblem form={form} />
      {leaving && <Notice role="status">You have unsaved changes. Save them, or press Cancel to discard them.</Notice>}
      <Group gap="xs" justify="flex-end">
        {aside && <Group mr="auto">{aside}</Group>}
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        {actions}
        <ActionButton type="submit" loading={form.saving} denied={denied}>
          {submitLabel}
        </ActionButton>
      </Group>
    </Stack>
  );
  // A stray Escape or click outside must not throw away what was typed.
  const dismiss = () => (form.dirty ? setLeaving(true) : onClose());
  function submit() {
    setLeaving(false);
    form.submit();
  }
  return <Dialog {...dialog} onClose={dismiss} onSubmit={submit} footer={footer} />;
}
