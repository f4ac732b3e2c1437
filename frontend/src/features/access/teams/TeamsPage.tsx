import { Anchor } from "@mantine/core";
import { IconPlus, IconUsersGroup } from "@tabler/icons-react";
import { Link } from "react-router";
import { client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { RowButtons } from "@/components/RowButtons";
import { withSearch } from "@/lib/paths";
import { useUsersDenial } from "../AccessFrame";
import { Names } from "../Names";
import { TeamDialog } from "./TeamDialog";

const columns: Column<Schema<"Team">>[] = [
  { header: "Team", cell: ({ name, description }) => <NameCell name={name}>{description}</NameCell> },
  {
    header: "Members",
    cell: ({ members = [], groupMembers }) => <Names names={[...new Set([...members, ...groupMembers])]} most={3} />,
  },
  { header: "Groups", cell: ({ groups }) => <Names names={groups} most={2} /> },
  {
    header: "Grants",
    width: 110,
    cell: ({ name }) => (
      <Anchor component={Link} to={withSearch("/access/grants", { team: name })} aria-label={`See grants of ${name}`}>
        See grants
      </Anchor>
    ),
  },
];

export function TeamsPage() {
  const denied = useUsersDenial();
  return (
    <PagedTable
      noun="teams"
      queryKey={[]}
      load={(query) => client.GET("/teams", { params: { query } })}
      rowKey={({ name }) => name}
      columns={columns}
      actions={
        <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <TeamDialog onClose={close} />}>
          Add team
        </ActionButton>
      }
      rowActions={(team) => (
        <RowButtons
          name={team.name}
          edit={(close) => <TeamDialog team={team} onClose={close} />}
          remove={(dryRun) =>
            client.DELETE("/teams/{name}", {
              params: { path: { name: team.name }, query: { dryRun } },
              headers: ifMatch(team.revision),
            })
          }
        >
          Its grants go too, so its members lose the roles that they have through it.
        </RowButtons>
      )}
      empty={
        <EmptyState icon={IconUsersGroup} title="No teams yet">
          A team is granted roles together. Its members can follow a group of your identity provider.
        </EmptyState>
      }
    />
  );
}
