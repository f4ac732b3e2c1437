import { Button, Group } from "@mantine/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { FormState } from "@/hooks/useForm";
import { ActionButton } from "./ActionButton";
import { Dialog, type DialogProps } from "./Dialog";
import { FormProblem } from "./FormProblem";
import { LeaveGuard } from "./LeaveGuard";
import { Notice } from "./Notice";

interface Props extends Pick<DialogProps, "title" | "size" | "note" | "children"> {
  form: FormState;
  onClose: () => void;
  submitLabel?: string;
  denied?: string;
  /** Shown at the start of the footer. */
  aside?: ReactNode;
  /** Shown beside the submit button. */
  actions?: ReactNode;
}

/** A form in a dialog. Put `data-autofocus` on its first field. */
export function FormDialog({ form, onClose, submitLabel = "Save", denied, note, aside, actions, ...dialog }: Props) {
  const [leaving, setLeaving] = useState(false);
  const submitButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!form.failure) return;
    submitButton.current?.form?.querySelector("[aria-invalid=true]")?.scrollIntoView({ block: "center" });
  }, [form.failure]);
  const notes = (
    <>
      {form.dirty && <LeaveGuard inDialog />}
      {note}
      <FormProblem form={form} />
      {leaving && <Notice role="status">You have unsaved changes. Save them, or press Cancel to discard them.</Notice>}
    </>
  );
  const buttons = (
    <>
      {aside && <Group mr="auto">{aside}</Group>}
      <Button variant="default" onClick={onClose}>
        Cancel
      </Button>
      {actions}
      <ActionButton ref={submitButton} type="submit" loading={form.saving} denied={denied}>
        {submitLabel}
      </ActionButton>
    </>
  );
  // A stray Escape or click outside must not throw away what was typed.
  const dismiss = () => (form.dirty ? setLeaving(true) : onClose());
  function submit() {
    setLeaving(false);
    form.submit();
  }
  return <Dialog {...dialog} onClose={dismiss} onSubmit={submit} note={notes} buttons={buttons} />;
}
