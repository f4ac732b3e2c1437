import { IconPlus } from "@tabler/icons-react";
import { client, ifMatch } from "@/api/client";
import { removePersonal } from "@/api/personal";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { NameCell } from "@/components/NameCell";
import { RowButtons } from "@/components/RowButtons";
import { Time } from "@/components/Time";
import { destinationLabel } from "@/lib/labels";
import { List } from "./List";
import { reachOf, ValueDialog } from "./ValueDialog";

const columns: Column<Schema<"PersonalValue">>[] = [
  { header: "Secret", cell: (value) => <NameCell name={value.name}>For {reachOf(value)}</NameCell> },
  {
    header: "Destinations",
    cell: ({ destinations }) =>
      destinations.map((one) => (
        <div key={one} style={{ overflowWrap: "anywhere" }}>
          {destinationLabel(one)}
        </div>
      )),
  },
  { header: "Changed", cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

export function Values() {
  return (
    <List
      title="Personal values"
      description="Each replaces the shared value of the secrets of its name. One for a single environment comes first."
      noun="values"
      load={(query) => client.GET("/me/secrets", { params: { query } })}
      rowKey={({ name, project, environment }) => [name, project, environment].join("/")}
      columns={columns}
      actions={
        <ActionButton size="xs" variant="default" icon={IconPlus} dialog={(close) => <ValueDialog onClose={close} />}>
          Add a value
        </ActionButton>
      }
      rowActions={(value) => (
        <RowButtons
          name={`${value.name} for ${reachOf(value)}`}
          edit={(close) => <ValueDialog value={value} onClose={close} />}
          remove={(dryRun) => removePersonal(value, ifMatch(value.revision), dryRun)}
        >
          Your new tasks get the shared value, where there is one. Running tasks keep what they have.
        </RowButtons>
      )}
      empty="You have set no value of your own."
    />
  );
}
