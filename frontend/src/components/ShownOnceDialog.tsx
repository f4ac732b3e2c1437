import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { CopyBlock } from "./CopyBlock";
import { Dialog } from "./Dialog";
import { LeaveGuard } from "./LeaveGuard";
import { Notice } from "./Notice";

interface Props {
  title: string;
  token: string;
  /** What to call it, if not a token. */
  noun?: string;
  closeLabel?: string;
  onClose: () => void;
  /** How to use the token. */
  children: ReactNode;
}

/** Shows a new token. Only its button closes it, since a stray Escape or Back would lose the token for good. */
export function ShownOnceDialog({ title, token, noun = "token", closeLabel = "Done", onClose, children }: Props) {
  const buttons = <Button onClick={onClose}>{closeLabel}</Button>;
  return (
    <Dialog title={title} size={640} buttons={buttons}>
      <LeaveGuard
        inDialog
        title={`Leave the ${noun} behind?`}
        text="It cannot be shown again."
        stay="Stay"
        leave="Leave"
      />
      <Notice tone="warn" title={`Copy the ${noun} now`}>
        Loadout keeps only its hash, so it cannot be shown again.
      </Notice>
      <CopyBlock label={`the ${noun}`}>{token}</CopyBlock>
      {children}
    </Dialog>
  );
}
