import { Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { type Column, DataTable } from "@/components/DataTable";
import { Loaded } from "@/components/Loaded";
import { Mono } from "@/components/Mono";
import { NameCell } from "@/components/NameCell";
import { Notice } from "@/components/Notice";
import { PageLink } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { Time } from "@/components/Time";
import { revealHidden } from "@/lib/format";
import { placeLabel } from "@/lib/labels";
import { paths } from "@/lib/paths";

const roleLabels: Record<Schema<"ProcessRole">, string> = {
  session: "One session",
  task: "Calls with no session",
  spare: "Spare",
};

const columns: Column<Schema<"Process">>[] = [
  {
    header: "Task",
    cell: ({ taskId, user, ...place }) =>
      taskId ? (
        <NameCell name={placeLabel(place)} to={paths.task(taskId)}>
          {user}
        </NameCell>
      ) : (
        <Text span inherit c="dimmed">
          None yet
        </Text>
      ),
  },
  { header: "Role", cell: ({ role }) => roleLabels[role] },
  { header: "Worker", cell: ({ worker }) => worker },
  { header: "Started", cell: ({ startedAt }) => <Time value={startedAt} /> },
  { header: "Last used", cell: ({ taskId, usedAt }) => taskId && <Time value={usedAt} /> },
];

/** What the workers have of a hosted server. */
export function ProcessesSection({ server }: { server: Schema<"Server"> }) {
  const servers = serversIn(server);
  const query = useQuery({
    queryKey: [...servers.key, server.name, "processes"],
    queryFn: () => servers.processes(server.name),
    refetchInterval: 3000,
  });
  return (
    <Section title="Processes" description="Each serves one task. A spare waits for the next.">
      <Loaded query={query}>
        {({ items, lastError }) => (
          <Stack gap="sm">
            {query.error && <Notice role="status" title="This could not be refreshed, so it may be out of date" />}
            {lastError && <LastError failure={lastError} />}
            <ProcessTable processes={items} />
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

function LastError({ failure }: { failure: Schema<"ProcessFailure"> }) {
  const { at, reason, message, taskId, user } = failure;
  return (
    <Notice tone="bad" title={`Last error: ${reason.replaceAll("_", " ")}`}>
      <Text inherit c="dimmed" mb={4}>
        <Time value={at} />
        {taskId && (
          <>
            , in{" "}
            <PageLink to={paths.task(taskId)} c="inherit">
              <u>
                a task of {user} in {placeLabel(failure)}
              </u>
            </PageLink>
          </>
        )}
      </Text>
      <Mono style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {revealHidden(message.replaceAll("\r\n", "\n"))}
      </Mono>
    </Notice>
  );
}

function ProcessTable({ processes }: { processes: Schema<"Process">[] }) {
  if (processes.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        None that you may see is running. One starts when an agent connects, and ends with its session or its task.
      </Text>
    );
  }
  return (
    <DataTable
      noun="processes"
      // A process has no ID.
      items={processes.map((process, position) => ({ ...process, position }))}
      atFirst={10}
      columns={columns}
      rowKey={({ position }) => String(position)}
    />
  );
}
