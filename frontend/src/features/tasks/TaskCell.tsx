import { Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { NameCell } from "@/components/NameCell";
import { taskName } from "./status";

/** A task in a table. Its label is free text, often a URL, so it may break anywhere. */
export function TaskCell({ task, to }: { task: Schema<"Task">; to?: string }) {
  return (
    <div style={{ overflowWrap: "anywhere", minWidth: "10rem" }}>
      <NameCell name={taskName(task)} to={to}>
        {task.project} / {task.environment}
      </NameCell>
    </div>
  );
}

/** Whose a task is, and who launched it for them. */
export function TaskUser({ task: { user, launchedBy } }: { task: Schema<"Task"> }) {
  return (
    <>
      {user}
      {launchedBy !== user && (
        <Text size="xs" c="dimmed">
          Launched by {launchedBy}
        </Text>
      )}
    </>
  );
}
