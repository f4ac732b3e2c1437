import { SimpleGrid, TextInput } from "@mantine/core";
import { withNewSecrets } from "@/api/review";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { SecretValueInput } from "@/components/secret/SecretValueInput";
import { useForm } from "@/hooks/useForm";
import { separated } from "./credential";

interface Props {
  server: Schema<"Server">;
  onSaved?: () => void;
  onClose: () => void;
}

/** Stores a secret and names it in one of a server's headers: both or neither. */
export function CredentialDialog({ server, onSaved, onClose }: Props) {
  const form = useForm({
    initial: { value: "", secret: `${server.name}_token`, header: "Authorization", prefix: "Bearer " },
    save: ({ secret, ...typed }) =>
      withNewSecrets([secret], () => serversIn(server).addCredential(server, { secret, ...separated(typed) })),
    onSaved() {
      onClose();
      onSaved?.();
    },
  });
  return (
    <FormDialog title={`Credential for ${server.name}`} form={form} onClose={onClose}>
      <SecretValueInput
        label="Token or API key"
        description={`It is encrypted, never shown again, and sent to ${server.url}${server.delivery === "direct" ? " by the task, which can read it" : ""}.`}
        data-autofocus
        value={form.values.value}
        error={form.error("value")}
        onChange={(value) => form.set({ value })}
        onBlur={() => form.dirty && form.set(separated(form.values))}
      />
      <SimpleGrid cols={{ base: 1, xs: 3 }}>
        <TextInput label="Header" {...form.text("header")} />
        <TextInput label="Prefix" {...form.text("prefix")} />
        <TextInput label="Secret name" {...form.text("secret")} />
      </SimpleGrid>
    </FormDialog>
  );
}
