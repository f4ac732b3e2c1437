import { Text, TextInput } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { ProjectFilter, SelectFilter, TextFilter } from "@/components/Filters";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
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

/** The start of a day in the user's own time zone, or nothing while the date is half typed. */
function startOf(day: string | undefined): string | undefined {
  return /^[12]\d{3}-\d\d-\d\d$/.test(day ?? "") ? (new Date(`${day}T00:00`).toJSON() ?? undefined) : undefined;
}

export function AuditPage() {
  const [project] = useSearchParam("project");
  const [actor] = useSearchParam("actor");
  const [action] = useSearchParam("action");
  const [day, setDay] = useSearchParam("since");
  const filter = { project, actor, action, since: startOf(day) };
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
            <TextInput
              type="date"
              aria-label="Since"
              leftSection={
                <Text size="sm" c="dimmed">
                  Since
                </Text>
              }
              leftSectionWidth={56}
              w={200}
              defaultValue={day}
              onChange={(event) => setDay(event.currentTarget.value)}
            />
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
