import { TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { bodyOf, client } from "@/api/client";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { paths } from "@/lib/paths";

export function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const form = useForm({
    initial: { name: "", description: "" },
    async save(values) {
      const { name } = await bodyOf(client.POST("/projects", { body: { ...values, name: values.name.trim() } }));
      // Before the refresh, which would swap the welcome page for a list on the way out.
      await navigate(paths.project(name));
    },
  });
  return (
    <FormDialog title="New project" size={460} form={form} onClose={onClose} submitLabel="Create project">
      <TextInput
        label="Name"
        description="Letters, numbers, - and _. It cannot be changed later."
        placeholder="shop"
        data-autofocus
        {...form.text("name")}
      />
      <TextInput label="Description" placeholder="Optional" {...form.text("description")} />
    </FormDialog>
  );
}
