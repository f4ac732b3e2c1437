import { type Icon, IconPencil, IconTrash } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Reply } from "@/api/client";
import type { Report } from "@/api/review";
import { type Action, IconButton } from "./ActionButton";
import { ConfirmDialog } from "./ConfirmDialog";

interface Props {
  /** Completes "Edit …" and "Delete …". */
  name: string;
  denied?: string;
  edit: Action["dialog"];
  removeVerb?: string;
  removeIcon?: Icon;
  remove: (dryRun?: boolean) => Reply<Report>;
  /** What removing it does. */
  children: ReactNode;
}

/** The edit and delete buttons at the end of a row. */
export function RowButtons({
  name,
  denied,
  edit,
  removeVerb = "Delete",
  removeIcon = IconTrash,
  remove,
  children,
}: Props) {
  const confirm = (close: () => void) => (
    <ConfirmDialog
      title={`${removeVerb} ${name}?`}
      confirmLabel={removeVerb}
      check={() => remove(true)}
      action={() => remove()}
      onClose={close}
    >
      {children}
    </ConfirmDialog>
  );
  return (
    <>
      <IconButton label={`Edit ${name}`} icon={IconPencil} denied={denied} dialog={edit} />
      <IconButton label={`${removeVerb} ${name}`} icon={removeIcon} denied={denied} dialog={confirm} />
    </>
  );
}
