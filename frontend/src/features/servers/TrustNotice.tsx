import { useMe } from "@/api/queries";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { Notice } from "@/components/Notice";
import { TrustDialog } from "@/components/server/TrustDialog";
import { Time } from "@/components/Time";
import { denial } from "@/lib/permissions";

export function TrustNotice({ server }: { server: Schema<"Server"> }) {
  const denied = denial(useMe(), "catalog:trust");
  if (server.trusted && server.trust) {
    const withdraw = (close: () => void) => (
      <ConfirmDialog
        title={`Withdraw trust from ${server.name}?`}
        confirmLabel="Withdraw trust"
        action={() => serversIn(server).distrust(server.name)}
        onClose={close}
      >
        {server.needsTrust
          ? "New tasks will not get this server until it is trusted again."
          : "New tasks will not reach it on a private address."}{" "}
        Running tasks are unaffected.
      </ConfirmDialog>
    );
    return (
      <Notice
        key="trusted"
        action={
          <ActionButton size="compact-sm" variant="default" denied={denied} dialog={withdraw}>
            Withdraw trust
          </ActionButton>
        }
      >
        {server.trust.by} trusted this exact definition <Time value={server.trust.at} />.
      </Notice>
    );
  }
  const review = (
    <ActionButton
      size={server.needsTrust ? "xs" : "compact-sm"}
      variant={server.needsTrust ? "filled" : "default"}
      denied={denied}
      dialog={(close) => <TrustDialog server={server} onClose={close} />}
    >
      {server.enabled ? "Review and trust" : "Trust and enable"}
    </ActionButton>
  );
  if (!server.needsTrust)
    return <Notice action={review}>This server needs trust only to be reached on a private address.</Notice>;
  return (
    <Notice
      tone="warn"
      action={review}
      title={server.unreviewed ? "The definition has changed since it was trusted" : "This server is untrusted"}
    >
      No new task gets it until a global admin has reviewed its definition.
    </Notice>
  );
}
