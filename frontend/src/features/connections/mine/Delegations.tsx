import { IconPlus } from "@tabler/icons-react";
import { client } from "@/api/client";
import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import type { Column } from "@/components/DataTable";
import { FormDialog } from "@/components/FormDialog";
import { NameCell } from "@/components/NameCell";
import { Notice } from "@/components/Notice";
import { ProjectSelect } from "@/components/ProjectSelect";
import { Time } from "@/components/Time";
import { useForm } from "@/hooks/useForm";
import { List } from "./List";

const route = "/me/delegations/{project}";

const columns: Column<Schema<"Delegation">>[] = [
  { header: "Project", cell: ({ project }) => <NameCell name={project} /> },
  { header: "Allowed", cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

export function Delegations() {
  return (
    <List
      title="Launches on your behalf"
      description="When someone else launches a task for you, it gets your connections and your values for all projects only in these projects."
      noun="allowed projects"
      load={(query) => client.GET("/me/delegations", { params: { query } })}
      rowKey={({ project }) => project}
      columns={columns}
      actions={
        <ActionButton size="xs" variant="default" icon={IconPlus} dialog={(close) => <AllowDialog onClose={close} />}>
          Allow a project
        </ActionButton>
      }
      rowActions={({ project }) => (
        <ActionButton size="xs" variant="default" dialog={(close) => <StopDialog project={project} onClose={close} />}>
          Stop allowing
        </ActionButton>
      )}
      empty="You have allowed no project."
    />
  );
}

function AllowDialog({ onClose }: { onClose: () => void }) {
  const form = useForm({
    initial: { project: "" },
    async save(path) {
      if (!path.project) throw fieldError("project", "choose a project");
      await client.PUT(route, { params: { path } });
    },
    onSaved: onClose,
  });
  return (
    <FormDialog title="Allow a project" submitLabel="Allow" form={form} onClose={onClose}>
      <ProjectSelect
        label="Project"
        value={form.values.project || null}
        error={form.error("project")}
        onChange={(project) => form.set({ project: project ?? "" })}
      />
      <Notice tone="warn">
        Whoever may launch for others there can then act as you on every server that you have connected, or will.
      </Notice>
    </FormDialog>
  );
}

function StopDialog({ project, onClose }: { project: string; onClose: () => void }) {
  return (
    <ConfirmDialog
      title={`Stop allowing ${project}?`}
      confirmLabel="Stop allowing"
      action={() => client.DELETE(route, { params: { path: { project } } })}
      onClose={onClose}
    >
      Running tasks that were launched there on your behalf lose your connections at once. Those that have one of your
      values for all projects are revoked.
    </ConfirmDialog>
  );
}
