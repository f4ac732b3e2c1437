import { TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { bodyOf, client } from "@/api/client";
import { useProject } from "@/api/queries";
import { ActionButton } from "@/components/ActionButton";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";

export function NewEnvironmentButton({ project }: { project: string }) {
  const denied = denial(useProject(project).data, "projects:admin");
  return (
    <ActionButton
      variant="default"
      icon={IconPlus}
      denied={denied}
      dialog={(close) => <NewEnvironmentDialog project={project} onClose={close} />}
    >
      New environment
    </ActionButton>
  );
}

function NewEnvironmentDialog({ project, onClose }: { project: string; onClose: () => void }) {
  const navigate = useNavigate();
  const form = useForm({
    initial: { name: "", description: "" },
    save: (values) =>
      bodyOf(
        client.POST("/projects/{project}/environments", {
          params: { path: { project } },
          body: { ...values, name: values.name.trim() },
        }),
      ),
    onSaved: ({ name }) => navigate(paths.environment(project, name)),
  });
  return (
    <FormDialog title="New environment" size={460} form={form} onClose={onClose} submitLabel="Create environment">
      <TextInput
        label="Name"
        description="Letters, numbers, - and _. It cannot be changed later."
        placeholder="staging"
        data-autofocus
        {...form.text("name")}
      />
      <TextInput label="Description" placeholder="Optional" {...form.text("description")} />
    </FormDialog>
  );
}
