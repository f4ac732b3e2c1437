import { Box, Button } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { client } from "@/api/client";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { ProjectFilter, SelectFilter, TextFilter } from "@/components/Filters";
import { Notice } from "@/components/Notice";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { PeriodFilter, usePeriod } from "@/components/PeriodFilter";
import { Time } from "@/components/Time";
import { useSearchParam } from "@/hooks/useSearchParam";
import { placeLabel } from "@/lib/labels";
import { holds } from "@/lib/permissions";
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
  const [environment] = useSearchParam("environment");
  const [target] = useSearchParam("target");
  const [server, setServer] = useSearchParam("server");
  const filter = { project, environment, actor, action, target, server, ...usePeriod() };
  const me = useMe();
  // The log has the events of projects that such a reader cannot list.
  const typesProject = holds(me, "audit:view") && !holds(me, "projects:view");
  return (
    <>
      <PageHeader
        title="Audit"
        description="Every change and every launch, newest first. No secret's value is ever here."
      />
      {server && (
        <Box mb="sm">
          <Notice
            title={`The history of the server ${server}, ${project ? `in ${placeLabel(filter)}` : "on the platform"}`}
            action={
              <Button size="xs" variant="default" onClick={() => setServer(undefined)}>
                Show all events
              </Button>
            }
          >
            Under its former names too. Servers of the same name in other places are left out.
          </Notice>
        </Box>
      )}
      <PagedTable
        noun="events"
        queryKey={[filter]}
        load={(query) => client.GET("/audit-events", { params: { query: { ...query, ...filter } } })}
        rowKey={({ id }) => id}
        columns={columns}
        filtered={Object.values(filter).some(Boolean)}
        filters={
          <>
            {typesProject ? <TextFilter param="project" label="Project" /> : <ProjectFilter />}
            {environment && <SelectFilter param="environment" label="Environment" />}
            <SelectFilter param="action" label="Kind" width={170} options={kindOptions} />
            {!server && <TextFilter param="target" label="Exact target" />}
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
