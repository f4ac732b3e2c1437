import { Group, Text, TextInput } from "@mantine/core";
import { useMemo, useState } from "react";
import type { Schema } from "@/api/types";
import { type Column, DataTable } from "@/components/DataTable";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { count, firstFew } from "@/lib/format";
import { TaskCell, TaskUser } from "./TaskCell";

const maxUnsummed = 50;

const columns: Column<Schema<"RevokedTask">>[] = [
  { header: "Task", cell: (task) => <TaskCell task={task} /> },
  { header: "User", cell: (task) => <TaskUser task={task} /> },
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

function summarise(tasks: Schema<"RevokedTask">[]) {
  const holders = tasks.filter(({ heldSecrets }) => heldSecrets.length > 0);
  return {
    ordered: [...holders, ...tasks.filter(({ heldSecrets }) => heldSecrets.length === 0)],
    users: new Set(tasks.map(({ user }) => user)),
    projects: [...new Set(tasks.map(({ project }) => project))],
  };
}

/** The tasks of a revocation, those that could read a secret first. A long list is summed up, and can be searched. */
export function RevokedTasks({ revoked }: { revoked: Schema<"RevokedTasks"> }) {
  const { items: tasks, total, holders, heldSecrets } = revoked;
  const [search, setSearch] = useState("");
  const { ordered, users, projects } = useMemo(() => summarise(tasks), [tasks]);
  if (tasks.length === 0) return null;
  const wanted = search.trim().toLowerCase();
  const matching = wanted
    ? ordered.filter(({ id, label, user, project }) =>
        `${id} ${label} ${user} ${project}`.toLowerCase().includes(wanted),
      )
    : ordered;
  return (
    <>
      {holders > 0 && (
        <Notice tone="warn" title={`${count(holders, "task")} held ${heldSecrets.join(", ")} directly`}>
          Revoking cannot take back a value that a task could read. Change it where it was issued.
        </Notice>
      )}
      {tasks.length > maxUnsummed && (
        <Group justify="space-between" gap="xs">
          <Text size="sm" flex="1 1 14rem">
            {total > tasks.length && `There are ${count(total, "task")}. Listed and searched here are the newest `}
            {count(tasks.length, "task")} of {count(users.size, "user")}, in {firstFew(projects, 4)}.
            {wanted && ` The search finds ${count(matching.length, "task")}, and spares none.`}
          </Text>
          <TextInput
            type="search"
            size="xs"
            aria-label="Find a task"
            placeholder="Find a task"
            value={search}
            onChange={(event) => setSearch(event.currentTarget.value)}
          />
        </Group>
      )}
      {matching.length > 0 && (
        <DataTable noun="affected tasks" items={matching} columns={columns} rowKey={({ id }) => id} />
      )}
    </>
  );
}
