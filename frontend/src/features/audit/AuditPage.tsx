import { IconHistory } from "@tabler/icons-react";
import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { ProjectFilter, SelectFilter, TextFilter } from "@/components/Filters";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { PeriodFilter, usePeriod } from "@/components/PeriodFilter";
import { Time } from "@/components/Time";
import { useSearchParam } from "@/hooks/useSearchParam";
import { placeLabel } from "@/lib/labels";
import { EventSummary } from "./EventSummary";
import { kindOptions } from "./wording";

const columns: Column<Schema<"AuditEvent">>[] = [
  { header: "Event", cell: (event) => <EventSummary event={event} /> },
  { header: "Where", width: 190, cell: placeLabel },
  {
    header: "When",
    width: 140,
    cell: ({ time }) => <Time value={time} />,
  },
];

export function AuditPage() {
  const [project] = useSearchParam("project");
  const [actor] = useSearchParam("actor");
  const [action] = useSearchParam("action");
  const filter = { project, actor, action, ...usePeriod() };
  return (
    <>
      <PageHeader
        title="Audit"
        description="Every change and every launch, newest first. No secret's value is ever here."
      />
      <PagedTable
        noun="events"
        queryKey={[filter]}
        load={(query) => client.GET("/audit-events", { params: { query: { ...query, ...filter } } })}
        rowKey={({ id }) => id}
        columns={columns}
        filtered={Object.values(filter).some(Boolean)}
        filters={
          <>
            <ProjectFilter />
            <SelectFilter param="action" label="Kind" width={170} options={kindOptions} />
            <TextFilter param="actor" label="Actor's email" width={190} />
            <PeriodFilter />
          </>
        }
        empty={
          <EmptyState icon={IconHistory} title="Nothing has happened yet">
            Changes and launches in your projects appear here.
          </EmptyState>
        }
      />
    </>
  );
}
