import { TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { client } from "@/api/client";
import { fieldError } from "@/api/problem";
import { ActionButton } from "@/components/ActionButton";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";

interface Props {
  project: string;
  environment: string;
  onChosen: (ref: string) => void;
}

/** Opens a ref that nothing asks for yet, so that it can be bound or opted out of in advance. */
export function BindRefButton({ denied, ...props }: Props & { denied?: string }) {
  return (
    <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <RefDialog {...props} onClose={close} />}>
      Add binding
    </ActionButton>
  );
}

function RefDialog({ project, environment, onChosen, onClose }: Props & { onClose: () => void }) {
  const form = useForm({
    initial: { ref: "" },
    async save(values) {
      const ref = values.ref.trim();
      if (!ref) throw fieldError("ref", "name the ref");
      // The look-up refuses what cannot be a ref.
      await client.GET("/projects/{project}/ledger", { params: { path: { project }, query: { environment, ref } } });
      return ref;
    },
    onSaved(ref) {
      onClose();
      onChosen(ref);
    },
  });
  return (
    <FormDialog title="Add binding" size={420} submitLabel="Continue" form={form} onClose={onClose}>
      <TextInput
        label="Ref"
        description="The logical ID that flows, profiles and environments ask for."
        placeholder="github"
        data-autofocus
        {...form.text("ref")}
      />
    </FormDialog>
  );
}
