import { Group, Stack, TextInput } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import type { SecretSource } from "@/components/secret/SecretSelect";
import type { Form } from "@/hooks/useForm";
import { type FieldNotes, FieldWarning } from "./FieldWarning";
import { FieldList, RowList } from "./RowList";

interface Props {
  form: Form<Schema<"ServerSpec">>;
  secrets?: SecretSource;
  warning: FieldNotes;
}

export function RemoteFields({ form, secrets, warning }: Props) {
  return (
    <>
      <TextInput label="URL" placeholder="https://mcp.example.com/mcp" spellCheck={false} {...form.text("url")} />
      <FieldWarning>{warning("url")}</FieldWarning>
      <RowList
        list="headers"
        rows={form.values.headers}
        secrets={secrets}
        error={form.error}
        warning={warning}
        onChange={(headers) => form.set({ headers })}
      />
      <TextInput
        label="Bearer token env"
        description="Optional. The host reads this variable and sends Authorization: Bearer <value>."
        placeholder="env:NAME"
        spellCheck={false}
        {...form.text("bearerTokenEnv")}
      />
      <FieldWarning>{warning("bearerTokenEnv")}</FieldWarning>
    </>
  );
}

export function StdioFields({ form, secrets, warning }: Props) {
  const { args = [], env } = form.values;
  return (
    <>
      <TextInput
        label="Command"
        description="The program alone. No shell reads it, so each argument has a row of its own, with no quotes."
        placeholder="npx"
        spellCheck={false}
        {...form.text("command")}
      />
      <FieldList
        label="Arguments"
        adders={[{ label: "Add argument", onClick: () => form.set({ args: [...args, ""] }) }]}
      >
        {args.map((arg, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an argument has no identity but its place
          <Stack key={index} gap={6}>
            <Group gap={4} wrap="nowrap" align="flex-start">
              <TextInput
                aria-label={`Argument ${index + 1}`}
                flex={1}
                spellCheck={false}
                autoFocus={!arg}
                value={arg}
                error={form.error(`args[${index}]`)}
                onChange={(event) => form.set({ args: args.with(index, event.currentTarget.value) })}
              />
              <IconButton
                label={`Remove argument ${index + 1}`}
                icon={IconX}
                size={36}
                onClick={() => form.set({ args: args.toSpliced(index, 1) })}
              />
            </Group>
            <FieldWarning>{warning(`args[${index}]`)}</FieldWarning>
          </Stack>
        ))}
      </FieldList>
      <RowList
        list="env"
        rows={env}
        secrets={secrets}
        error={form.error}
        warning={warning}
        onChange={(rows) => form.set({ env: rows })}
      />
    </>
  );
}
