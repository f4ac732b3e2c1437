import { IconPencil, IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { updateServer } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { PageHeader } from "@/components/PageHeader";
import { HistoryButton } from "@/components/server/HistoryButton";
import { ImpactSummary } from "@/components/server/ImpactSummary";
import { RemoveServerDialog } from "@/components/server/RemoveServerDialog";
import { ServerBadges } from "@/components/server/ServerBadges";
import { ServerDialog } from "@/components/server/ServerDialog";
import { listOf, paths } from "@/lib/paths";

export function ServerHeader({ server, denied }: { server: Schema<"Server">; denied?: string }) {
  const navigate = useNavigate();
  const list = listOf(server);
  const followRename = ({ name }: { name: string }) =>
    name !== server.name && navigate(paths.server(server, name), { replace: true });
  const toggle = server.enabled ? "Disable" : "Enable";
  const button = { variant: "default", denied };
  return (
    <PageHeader
      title={server.name}
      description={server.description}
      crumbs={[list]}
      badges={<ServerBadges server={server} />}
      actions={
        <>
          <HistoryButton project={server.project} to={paths.serverHistory(server, server.name)} />
          <ActionButton
            {...button}
            icon={IconPencil}
            dialog={(close) => <ServerDialog home={server} server={server} onSaved={followRename} onClose={close} />}
          >
            Edit
          </ActionButton>
          <ActionButton {...button} dialog={(close) => <ToggleDialog server={server} onClose={close} />}>
            {toggle}
          </ActionButton>
          <ActionButton
            {...button}
            icon={IconTrash}
            dialog={(close) => <RemoveServerDialog server={server} onDone={() => navigate(list.to)} onClose={close} />}
          >
            Remove
          </ActionButton>
        </>
      }
    />
  );
}

function ToggleDialog({ server, onClose }: { server: Schema<"Server">; onClose: () => void }) {
  // Fixed when the dialog opens, so that a refresh cannot turn a Disable into an Enable.
  const [enabled] = useState(!server.enabled);
  const verb = enabled ? "Enable" : "Disable";
  return (
    <ConfirmDialog
      title={`${verb} ${server.name}?`}
      confirmLabel={verb}
      harmless={enabled}
      check={async () => ({ data: await updateServer(server, { enabled }, true) })}
      action={() => updateServer(server, { enabled })}
      onClose={onClose}
    >
      {enabled ? "New tasks can get this server. Running tasks are unaffected." : <ImpactSummary server={server} />}
    </ConfirmDialog>
  );
}
