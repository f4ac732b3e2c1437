import { IconPlus, IconUsers } from "@tabler/icons-react";
import type { ReactNode } from "react";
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
  { header: "Granted", width: 140, optional: true, cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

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
          queryKey={[wanted]}
          load={(query) => client.GET("/grants", { params: { query: { ...query, ...wanted } } })}
          rowKey={({ id }) => id}
          columns={fixed.user ? columns.slice(1) : columns}
          rowActions={buttons}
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
