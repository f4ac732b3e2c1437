import { Button, Text } from "@mantine/core";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { type Column, DataTable } from "@/components/DataTable";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { count } from "@/lib/format";
import { TaskCell } from "./TaskCell";

const step = 50;

const columns: Column<Schema<"RevokedTask">>[] = [
  { header: "Task", cell: (task) => <TaskCell task={task} /> },
  { header: "User", cell: ({ user }) => user },
  {
    header: "Held directly",
    cell: ({ heldSecrets }) =>
      heldSecrets.length > 0 ? (
        <Mono c="var(--warn)">{heldSecrets.join(", ")}</Mono>
      ) : (
        <Text inherit c="dimmed">
          Nothing
        </Text>
      ),
  },
];

/** The tasks of a revocation, those that could read a secret first. */
export function RevokedTasks({ tasks }: { tasks: Schema<"RevokedTask">[] }) {
  const [shown, setShown] = useState(step);
  if (tasks.length === 0) return null;
  const holders = tasks.filter(({ heldSecrets }) => heldSecrets.length > 0);
  const secrets = [...new Set(holders.flatMap(({ heldSecrets }) => heldSecrets))];
  const ordered = [...holders, ...tasks.filter(({ heldSecrets }) => heldSecrets.length === 0)];
  return (
    <>
      {holders.length > 0 && (
        <Notice tone="warn" title={`${count(holders.length, "task")} held ${secrets.join(", ")} directly`}>
          Revoking cannot take back a value that a task could read. Change it where it was issued.
        </Notice>
      )}
      <div>
        <DataTable noun="affected tasks" items={ordered.slice(0, shown)} columns={columns} rowKey={({ id }) => id} />
      </div>
      {tasks.length > shown && (
        <Button variant="default" mx="auto" flex="none" onClick={() => setShown(shown + step)}>
          Show more of {count(tasks.length, "task")}
        </Button>
      )}
    </>
  );
}
