import type { Reply } from "@/api/client";
import type { Report } from "@/api/review";
import { ActionButton } from "./ActionButton";
import { ConfirmDialog } from "./ConfirmDialog";
import { Section } from "./Section";

interface Props {
  noun: string;
  name: string;
  denied?: string;
  remove: (dryRun?: boolean) => Reply<Report>;
  onDone: () => unknown;
  /** What goes with it. */
  children: string;
}

/** The end of a settings page. */
export function DeleteSection({ noun, name, denied, remove, onDone, children }: Props) {
  const confirm = (close: () => void) => (
    <ConfirmDialog
      title={`Delete ${name}?`}
      typeToConfirm={name}
      check={() => remove(true)}
      action={() => remove()}
      onDone={onDone}
      onClose={close}
    >
      {children}
    </ConfirmDialog>
  );
  const button = (
    <ActionButton color="red" denied={denied} dialog={confirm}>
      Delete {noun}
    </ActionButton>
  );
  return <Section title={`Delete this ${noun}`} description={children} actions={button} />;
}
