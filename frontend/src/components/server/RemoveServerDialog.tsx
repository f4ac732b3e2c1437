import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { ImpactSummary } from "./ImpactSummary";

interface Props {
  server: Schema<"Server">;
  onDone?: () => unknown;
  onClose: () => void;
}

export function RemoveServerDialog({ server, ...dialog }: Props) {
  const servers = serversIn(server);
  return (
    <ConfirmDialog
      title={`Remove ${server.name}?`}
      confirmLabel="Remove"
      check={() => servers.remove(server, true)}
      action={() => servers.remove(server)}
      {...dialog}
    >
      <ImpactSummary server={server} />
    </ConfirmDialog>
  );
}
