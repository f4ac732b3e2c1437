import { Group } from "@mantine/core";
import { IconFileImport, IconPencil, IconPlugConnected, IconPlus, IconTrash } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { TransportBadge } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { LinkButton } from "@/components/PageLink";
import { useServerDenial } from "@/hooks/useServerDenial";
import { agentList } from "@/lib/labels";
import { paths } from "@/lib/paths";
import { addressOf } from "./DefinitionFacts";
import { HealthBadge } from "./Health";
import { ReadinessNote } from "./Readiness";
import { RemoveServerDialog } from "./RemoveServerDialog";
import { DriftBadge, ServerBadges, TestSummary } from "./ServerBadges";
import { ServerDialog } from "./ServerDialog";

const columns: Column<Schema<"Server">>[] = [
  {
    header: "Server",
    cell: (server) => (
      <NameCell name={server.name} to={paths.server(server, server.name)}>
        {server.description || addressOf(server)}
      </NameCell>
    ),
  },
  { header: "Transport", cell: (server) => <TransportBadge server={server} /> },
  { header: "Agent families", cell: (server) => agentList(server.agents) },
  {
    header: "Status",
    cell: (server) => (
      <Group gap={6}>
        <ServerBadges server={server} />
        <HealthBadge health={server.health} />
        <DriftBadge server={server} />
        <ReadinessNote server={server} />
      </Group>
    ),
  },
  { header: "Last test", cell: (server) => <TestSummary result={server.lastTest} /> },
];

/** The servers of the platform or of a project. Its children say what they are for while there are none. */
export function ServerTable({ home, children }: { home: Home; children: string }) {
  const servers = serversIn(home);
  const denied = useServerDenial(home);
  const navigate = useNavigate();
  return (
    <PagedTable
      noun="servers"
      queryKey={servers.key}
      load={servers.page}
      rowKey={({ name }) => name}
      columns={columns}
      actions={
        <>
          {!denied && (
            <LinkButton to={paths.import(home)} icon={IconFileImport}>
              Import
            </LinkButton>
          )}
          <ActionButton
            icon={IconPlus}
            denied={denied}
            dialog={(close) => (
              <ServerDialog home={home} onClose={close} onSaved={({ name }) => navigate(paths.server(home, name))} />
            )}
          >
            Add server
          </ActionButton>
        </>
      }
      rowActions={(server) => (
        <>
          <IconButton
            label={`Edit ${server.name}`}
            icon={IconPencil}
            denied={denied}
            dialog={(close) => <ServerDialog home={home} server={server} onClose={close} />}
          />
          <IconButton
            label={`Remove ${server.name}`}
            icon={IconTrash}
            denied={denied}
            dialog={(close) => <RemoveServerDialog server={server} onClose={close} />}
          />
        </>
      )}
      empty={
        <EmptyState icon={IconPlugConnected} title={`No ${home.scope} servers yet`}>
          {children}
        </EmptyState>
      }
    />
  );
}
