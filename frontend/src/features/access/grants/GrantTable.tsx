import { Anchor } from "@mantine/core";
import { IconPlus, IconUsers } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { RowButtons } from "@/components/RowButtons";
import { Time } from "@/components/Time";
import { placeLabel } from "@/lib/labels";
import { withSearch } from "@/lib/paths";
import { type Heading, Listing } from "../Listing";
import { GrantDialog, type GrantFilter } from "./GrantDialog";

const columns: Column<Schema<"Grant">>[] = [
  {
    header: "Who",
    cell: ({ user, team }) => (
      <>
        <NameCell name={user ?? team ?? ""} /> {team && <Badge tone="info">Team</Badge>}
      </>
    ),
  },
  { header: "Role", cell: ({ role }) => <Badge>{role}</Badge> },
  { header: "Where", cell: placeLabel },
  { header: "Granted", width: 140, cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

/** A team's grant is not one member's to lose, so their page only leads to it. */
const teamLink = (team: string) => (
  <Anchor component={Link} to={withSearch("/access/grants", { team })} size="sm" style={{ whiteSpace: "nowrap" }}>
    Team's grants
  </Anchor>
);

interface Props {
  /** What every grant here has in common, a new one included. */
  fixed?: GrantFilter;
  /** What the user has narrowed the list to. */
  filter?: GrantFilter;
  filters?: ReactNode;
  heading?: Heading;
  denied?: string;
}

export function GrantTable({ fixed = {}, filter = {}, filters, heading, denied }: Props) {
  const wanted = { ...filter, ...fixed };
  // One user's list has all that they hold.
  const query = fixed.user ? { holder: fixed.user } : wanted;
  const add = (
    <ActionButton
      icon={IconPlus}
      variant={heading && "default"}
      denied={denied}
      dialog={(close) => <GrantDialog initial={wanted} fixed={fixed} onClose={close} />}
    >
      {fixed.project ? "Add member" : "Add grant"}
    </ActionButton>
  );
  const buttons = (grant: Schema<"Grant">) => (
    <RowButtons
      name={`${grant.role} of ${grant.user ?? grant.team}`}
      removeVerb="Remove"
      edit={(close) => <GrantDialog grant={grant} fixed={fixed} onClose={close} />}
      remove={(dryRun) =>
        client.DELETE("/grants/{id}", {
          params: { path: { id: grant.id }, query: { dryRun } },
          headers: ifMatch(grant.revision),
        })
      }
    >
      They lose this role on {grant.project ? placeLabel(grant) : "the installation"} at once. The active tasks of
      anyone who may then no longer launch there stop working.
    </RowButtons>
  );
  return (
    <Listing
      heading={heading}
      add={add}
      table={(controls) => (
        <PagedTable
          {...controls}
          noun={fixed.project ? "members" : "grants"}
          queryKey={[query]}
          load={(page) => client.GET("/grants", { params: { query: { ...page, ...query } } })}
          rowKey={({ id }) => id}
          columns={columns}
          rowActions={(grant) => (fixed.user && grant.team ? teamLink(grant.team) : buttons(grant))}
          filters={filters}
          filtered={Object.values(filter).some(Boolean)}
          empty={
            <EmptyState icon={IconUsers} title={fixed.project ? "No members yet" : "No grants yet"}>
              A role covers everything below the place where it is granted, and grants add up.
            </EmptyState>
          }
        />
      )}
    />
  );
}
