import { Button, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import type { Reply } from "@/api/client";
import { hasStatus } from "@/api/problem";
import type { Report } from "@/api/review";
import { Dialog } from "./Dialog";
import { EffectNotices } from "./EffectNotices";
import { ProblemNotice } from "./ProblemNotice";

interface Props {
  title: string;
  confirmLabel?: string;
  /** Drops the red, for an action that destroys nothing. */
  harmless?: boolean;
  action: () => Promise<unknown>;
  /** A dry run of the action. The dialog then says what else it would do, or why the API would refuse it. */
  check?: () => Reply<Report>;
  /** A name that must be typed, for what cannot be made again. */
  typeToConfirm?: string;
  /** Runs as soon as the action succeeds: the time to leave a page that is about to be gone. */
  onDone?: () => unknown;
  onClose: () => void;
  /** What will happen, and what depends on the thing. */
  children: ReactNode;
}

/** Asks before deleting, or doing anything else that cannot be undone. */
export function ConfirmDialog({
  title,
  confirmLabel = "Delete",
  harmless,
  action,
  check,
  typeToConfirm,
  onDone,
  onClose,
  children,
}: Props) {
  const [typed, setTyped] = useState("");
  const mutation = useMutation({ mutationFn: () => action().then(onDone), onSuccess: onClose });
  const dryRun = useQuery({
    queryKey: ["dry-run", useId()],
    queryFn: () => check?.().then(({ data }) => data?.effects ?? null),
    enabled: !!check && mutation.isIdle,
    gcTime: 0,
  });
  const blocked = hasStatus(dryRun.error, 409) || typed !== (typeToConfirm ?? "");
  const buttons = (
    <>
      <Button variant="default" onClick={onClose} data-autofocus={!typeToConfirm || undefined}>
        Cancel
      </Button>
      <Button type="submit" color={harmless ? undefined : "red"} loading={mutation.isPending} disabled={blocked}>
        {confirmLabel}
      </Button>
    </>
  );
  return (
    <Dialog title={title} size={480} onClose={onClose} onSubmit={mutation.mutate} buttons={buttons}>
      <div>{children}</div>
      {dryRun.data && <EffectNotices effects={dryRun.data} />}
      {typeToConfirm && (
        <TextInput
          data-autofocus
          label={`Type ${typeToConfirm} to confirm`}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      <ProblemNotice error={mutation.error ?? dryRun.error} />
    </Dialog>
  );
}
