import { Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { useMe, useProject } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ServerDialog } from "@/components/server/ServerDialog";
import { TrustDialog } from "@/components/server/TrustDialog";
import { useEditDenial } from "@/hooks/useServerDenial";
import { type ConnectTarget, connecting } from "@/lib/connecting";
import { paths } from "@/lib/paths";
import { holds, managedWith } from "@/lib/permissions";
import { settingByCode, wantsTrust } from "./failures";
import { serverOf } from "./target";

interface Props {
  target: ConnectTarget;
  code?: string;
  message: string;
  onRetry: () => void;
}

/** What the user can do about a failed sign-in, or whom they can ask. It goes in a row of buttons. */
export function Remedies(props: Props) {
  const { target, code, onRetry } = props;
  const mendable = settingByCode.has(code) || wantsTrust(code);
  const server = useQuery({ queryKey: ["server-of", target], queryFn: () => serverOf(target), enabled: mendable });
  return (
    <>
      {mendable && server.data && <Mend {...props} server={server.data} />}
      {server.error && <Ask whom="whoever manages this server" />}
      <Button variant={mendable ? "default" : "filled"} onClick={() => onRetry()}>
        Try again
      </Button>
    </>
  );
}

function Ask({ whom, what = "change its OAuth settings" }: { whom: string; what?: string }) {
  return (
    <Text size="sm" w="100%">
      Ask {whom} to {what}.
    </Text>
  );
}

function Mend({ target, code, message, server, onRetry }: Props & { server: Schema<"Server"> }) {
  const setting = settingByCode.get(code);
  const mayEdit = !useEditDenial(server);
  const mayTrust = holds(useMe(), "catalog:trust");
  const mayOverlay = holds(useProject(target.home ? undefined : target.project).data, "projects:admin");
  if (wantsTrust(code) && !server.trusted) {
    if (!mayTrust) return <Ask whom="a global admin" what={`review and trust ${server.name}`} />;
    const review = (close: () => void) => <TrustDialog server={server} onTrusted={onRetry} onClose={close} />;
    return <ActionButton dialog={review}>Review and trust</ActionButton>;
  }
  if (!setting) return null;
  if (mayEdit) {
    const mending = { field: setting.field, message, target };
    return (
      <ActionButton
        dialog={(close) => <ServerDialog home={server} server={server} mending={mending} onClose={close} />}
      >
        {setting.label}
      </ActionButton>
    );
  }
  const { project = "", environment, name: ref } = target;
  return (
    <>
      <Ask
        whom={`someone with ${managedWith[server.scope]}`}
        what={`change the OAuth settings of the ${server.scope} server ${server.name}`}
      />
      {mayOverlay && setting.field === "clientId" && (
        <Button component={Link} to={paths.ledger(project, { environment, ref })} onClick={connecting.end}>
          Give this project its own client
        </Button>
      )}
    </>
  );
}
