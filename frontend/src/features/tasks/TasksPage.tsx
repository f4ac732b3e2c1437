import { Group } from "@mantine/core";
import { IconHandStop, IconPlayerPlay } from "@tabler/icons-react";
import { client } from "@/api/client";
import { useEnvironments } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { ProjectFilter, SelectFilter, TextFilter } from "@/components/Filters";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { LinkButton } from "@/components/PageLink";
import { PeriodFilter, usePeriod } from "@/components/PeriodFilter";
import { Time } from "@/components/Time";
import { useSearchParam } from "@/hooks/useSearchParam";
import { agentLabels } from "@/lib/labels";
import { paths } from "@/lib/paths";
import { RevocationDialog } from "./RevocationDialog";
import { FailedServersBadge } from "./serverStatus";
import { StatusBadge, statusOptions } from "./status";
import { TaskCell, TaskUser } from "./TaskCell";

const columns: Column<Schema<"Task">>[] = [
  { header: "Task", cell: (task) => <TaskCell task={task} to={paths.task(task.id)} /> },
  {
    header: "Status",
    width: 120,
    cell: (task) => (
      <Group gap={4}>
        <StatusBadge status={task.status} />
        <FailedServersBadge task={task} />
      </Group>
    ),
  },
  { header: "Agent", width: 110, cell: ({ agent }) => agentLabels[agent] },
  { header: "User", cell: (task) => <TaskUser task={task} /> },
  {
    header: "Launched",
    width: 140,
    cell: ({ createdAt }) => <Time value={createdAt} />,
  },
];

export function TasksPage() {
  const [project] = useSearchParam("project");
  const [environment] = useSearchParam("environment");
  const [status] = useSearchParam<Schema<"TaskStatus">>("status");
  const [server] = useSearchParam("server");
  const [secret] = useSearchParam("secret");
  const [user] = useSearchParam("user");
  const filter = { project, environment, status, server, secret, involving: user, ...usePeriod() };
  const environments = useEnvironments(project).data?.map(({ name }) => name);
  return (
    <>
      <PageHeader
        title="Tasks"
        description="Each task keeps the MCP servers that it was launched with, until it ends."
        actions={
          <>
            <ActionButton
              variant="default"
              icon={IconHandStop}
              dialog={(close) => (
                <RevocationDialog initial={{ project, environment, server, secret, user }} onClose={close} />
              )}
            >
              Revoke tasks
            </ActionButton>
            <LinkButton to={paths.launch({ project, environment })} icon={IconPlayerPlay} variant="filled">
              Launch a task
            </LinkButton>
          </>
        }
      />
      <PagedTable
        noun="tasks"
        queryKey={[filter]}
        load={(query) => client.GET("/tasks", { params: { query: { ...query, ...filter } } })}
        rowKey={({ id }) => id}
        columns={columns}
        filtered={Object.values(filter).some(Boolean)}
        filters={
          <>
            <SelectFilter param="status" label="Status" width={120} options={statusOptions} />
            <ProjectFilter />
            {(project || environment) && (
              <SelectFilter param="environment" label="Environment" options={environments} />
            )}
            <TextFilter param="server" label="Server" width={130} />
            <TextFilter param="secret" label="Secret" width={130} />
            <TextFilter param="user" label="User's email" width={180} />
            <PeriodFilter />
          </>
        }
        empty={
          <EmptyState icon={IconPlayerPlay} title="No tasks yet">
            Launch one here, run an agent with loadout exec, link an editor, or have your orchestrator call the API.
          </EmptyState>
        }
      />
    </>
  );
}
