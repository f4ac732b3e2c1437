import { useMe } from "@/api/queries";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { Notice } from "@/components/Notice";
import { TrustDialog } from "@/components/server/TrustDialog";
import { Time } from "@/components/Time";
import { denial } from "@/lib/permissions";

interface Props {
  server: Schema<"Server">;
}

export function lacksTrust(server: Schema<"Server">): boolean {
  return server.needsTrust && !server.trusted;
}

export function TrustButton({ server }: Props) {
  const button = {
    size: "xs",
    variant: lacksTrust(server) ? "filled" : "default",
    denied: denial(useMe(), "catalog:trust"),
  };
  if (!server.trusted) {
    return (
      <ActionButton key="grant" {...button} dialog={(close) => <TrustDialog server={server} onClose={close} />}>
        {server.enabled ? "Review and trust" : "Trust and enable"}
      </ActionButton>
    );
  }
  const confirm = (close: () => void) => (
    <ConfirmDialog
      title={`Withdraw trust from ${server.name}?`}
      confirmLabel="Withdraw trust"
      check={() => serversIn(server).distrust(server.name, true)}
      action={() => serversIn(server).distrust(server.name)}
      onClose={close}
    >
      {server.needsTrust
        ? "New tasks will not get this server until it is trusted again."
        : "New tasks will not reach it on a private address."}
    </ConfirmDialog>
  );
  return (
    <ActionButton key="withdraw" {...button} dialog={confirm}>
      Withdraw trust
    </ActionButton>
  );
}

export function TrustSummary({ server: { trusted, trust, needsTrust } }: Props) {
  if (!trusted || !trust) return needsTrust ? "Needed" : "Needed only for a private address";
  return (
    <>
      Given by {trust.by}, <Time value={trust.at} />
    </>
  );
}

export function UntrustedNotice({ server }: Props) {
  const title = server.unreviewed ? "The definition has changed since it was trusted" : "This server is untrusted";
  return (
    <Notice tone="warn" title={title} action={<TrustButton server={server} />}>
      No new task gets it until a global admin has reviewed its definition.
    </Notice>
  );
}
