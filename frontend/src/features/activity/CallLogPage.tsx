import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import { callColumns } from "@/components/calls/columns";
import type { Column } from "@/components/DataTable";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { paths } from "@/lib/paths";
import { NoCalls } from "./NoCalls";
import { queryOf, useCallSearch } from "./search";

const columns: Column<Schema<"Call">>[] = [
  callColumns.time,
  callColumns.tool,
  callColumns.outcome,
  {
    header: "Task",
    cell: ({ task, user, project, environment }) => (
      <NameCell name={user} to={paths.task(task)}>
        {project} / {environment}
      </NameCell>
    ),
  },
  callColumns.duration,
];

export function CallLogPage() {
  const search = useCallSearch();
  return (
    <PagedTable
      noun="calls"
      searchable={false}
      queryKey={[search]}
      load={({ cursor, limit }) => client.GET("/calls", { params: { query: { ...queryOf(search), cursor, limit } } })}
      rowKey={({ id }) => id}
      columns={columns}
      empty={<NoCalls />}
    />
  );
}
