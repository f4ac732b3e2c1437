import { Button, Text } from "@mantine/core";
import { useState } from "react";
import { type Prompt, prompts } from "@/api/review";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Dialog } from "@/components/Dialog";
import { EffectNotices } from "@/components/EffectNotices";
import { Notice } from "@/components/Notice";
import { WarningNotices } from "@/components/WarningNotices";
import { RevocationDialog } from "@/features/tasks/RevocationDialog";

export function PromptDialog({ prompt }: { prompt: Prompt }) {
  const { effects, warnings, notice, answer } = prompt;
  const close = () => prompts.close(prompt);
  const buttons = (
    <>
      <Button variant="default" onClick={close} data-autofocus>
        {answer ? "Go back" : "Done"}
      </Button>
      {answer && (
        <Button color={effects?.refusals.length ? "red" : undefined} onClick={() => prompts.close(prompt, true)}>
          Go ahead
        </Button>
      )}
    </>
  );
  if (notice) {
    return (
      <Dialog title={notice.title} onClose={close} buttons={buttons}>
        <Notice tone="warn">{notice.text}</Notice>
      </Dialog>
    );
  }
  return (
    <Dialog title={answer ? "Before you save" : "Saved. Revoke running tasks?"} onClose={close} buttons={buttons}>
      {answer ? (
        <>
          <WarningNotices warnings={warnings} />
          {effects && <EffectNotices effects={effects} />}
        </>
      ) : (
        <>
          <Text size="sm">A task keeps what it was launched with until it ends or is revoked.</Text>
          {effects?.holdovers.map((holdover) => (
            <Holdover key={holdover.message} {...holdover} />
          ))}
        </>
      )}
    </Dialog>
  );
}

function Holdover({ message, revocation, mayRevoke }: Schema<"Holdover">) {
  const [revoked, setRevoked] = useState(false);
  const revoke = mayRevoke && (
    <ActionButton
      size="xs"
      variant="default"
      dialog={(close) => <RevocationDialog initial={revocation} onRevoked={() => setRevoked(true)} onClose={close} />}
    >
      {revoked ? "Check again" : "Revoke tasks"}
    </ActionButton>
  );
  return (
    <Notice tone={revoked ? "good" : "warn"} action={revoke}>
      {revoked
        ? `The tasks that had ${revocation.staleOnly ? "an old value of " : ""}${revocation.server ?? revocation.secret} are revoked.`
        : message}
      {!mayRevoke && " Someone with tasks:revoke_any there can revoke them."}
    </Notice>
  );
}
