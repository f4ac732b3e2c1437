import { TextInput } from "@mantine/core";
import { client } from "@/api/client";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const form = useForm({
    initial: { currentPassword: "", password: "" },
    save: (body) => client.PUT("/me/password", { body }),
    onSaved: onClose,
  });
  return (
    <FormDialog title="Change password" size={420} form={form} onClose={onClose} submitLabel="Change password">
      <TextInput
        label="Current password"
        type="password"
        autoComplete="current-password"
        data-autofocus
        {...form.text("currentPassword")}
      />
      <TextInput label="New password" type="password" autoComplete="new-password" {...form.text("password")} />
    </FormDialog>
  );
}
