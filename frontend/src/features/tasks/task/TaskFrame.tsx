import { Box } from "@mantine/core";
import { Outlet, useOutletContext } from "react-router";
import { api } from "@/api/client";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Omissions } from "@/components/Omissions";
import { PageHeader } from "@/components/PageHeader";
import { Section } from "@/components/Section";
import { Time } from "@/components/Time";
import { usePathParams } from "@/hooks/usePathParams";
import { paths } from "@/lib/paths";
import { FailedServersBadge, ServerFailures } from "../serverStatus";
import { isFinished, StatusBadge, taskName } from "../status";
import { TaskActions } from "./TaskActions";

/** A task as it is read on its own, which is with its snapshot. */
export function useTask() {
  return useOutletContext<Schema<"Task"> & { snapshot: Schema<"Snapshot"> }>();
}

export function TaskFrame() {
  const { id } = usePathParams<"id">();
  const query = api.useQuery(
    "get",
    "/tasks/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => !!state.data && !isFinished(state.data.status) && 5000 },
  );
  const base = paths.task(id);
  return (
    <>
      {query.isError && !query.data && <PageHeader title="Task" crumbs={[{ label: "Tasks", to: paths.tasks() }]} />}
      <Loaded query={query}>
        {(task) => (
          <>
            <PageHeader
              title={taskName(task)}
              crumbs={[
                { label: "Tasks", to: paths.tasks() },
                { label: task.project, to: paths.tasks({ project: task.project }) },
              ]}
              badges={
                <>
                  <StatusBadge status={task.status} />
                  <FailedServersBadge task={task} />
                </>
              }
              actions={!isFinished(task.status) && <TaskActions task={task} />}
              tabs={[
                { label: "Snapshot", to: base },
                { label: "Tool calls", to: `${base}/calls` },
                { label: "Changes since launch", to: `${base}/changes` },
              ]}
            />
            {task.status === "lapsed" && task.leaseExpiresAt && (
              <Box mb="xl">
                <Notice tone="warn" title="Its token opens nothing">
                  The lease lapsed <Time value={task.leaseExpiresAt} />: the process that launched this task was killed,
                  is suspended, or cannot reach Loadout. The task carries on if that process comes back within a day,
                  and otherwise ends.
                </Notice>
              </Box>
            )}
            <ServerFailures task={task} />
            {task.snapshot && !!task.waiting?.length && (
              <Box mb="xl">
                <Section
                  title="Waiting for a sign-in"
                  description="The task goes on with these servers as soon as they are connected again."
                >
                  <Omissions items={task.waiting} snapshot={task.snapshot} user={task.user} />
                </Section>
              </Box>
            )}
            <Outlet context={task} />
          </>
        )}
      </Loaded>
    </>
  );
}
