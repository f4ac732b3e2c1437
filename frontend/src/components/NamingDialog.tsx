import { TextInput } from "@mantine/core";
import { useForm } from "@/hooks/useForm";
import { FormDialog } from "./FormDialog";

interface Props {
  noun: string;
  example: string;
  /** Creates the thing and goes to its page. */
  create: (body: { name: string; description: string }) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for the name and description of a new project or environment. */
export function NamingDialog({ noun, example, create, onClose }: Props) {
  const form = useForm({
    initial: { name: "", description: "" },
    save: (values) => create({ ...values, name: values.name.trim() }),
  });
  return (
    <FormDialog title={`New ${noun}`} size={460} form={form} onClose={onClose} submitLabel={`Create ${noun}`}>
      <TextInput
        label="Name"
        description="Letters, numbers, - and _. It cannot be changed later."
        placeholder={example}
        data-autofocus
        {...form.text("name")}
      />
      <TextInput label="Description" placeholder="Optional" {...form.text("description")} />
    </FormDialog>
  );
}
