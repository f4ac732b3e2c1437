import { Button, Group, Stack, TextInput } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import type { SecretSource } from "@/components/secret/SecretSelect";
import type { Form } from "@/hooks/useForm";
import type { OAuthField } from "@/lib/oauth";
import { hostPrefix } from "@/lib/rows";
import { isHosted, splitCommand, undeclaredVariables } from "@/lib/serverSpec";
import { type FieldNotes, FieldWarning } from "./FieldWarning";
import { FieldList, RowList } from "./RowList";

export interface FieldsProps {
  form: Form<Schema<"ServerSpec">>;
  secrets?: SecretSource;
  warning: FieldNotes;
  /** The field that starts with the focus. */
  focus?: "name" | "url" | OAuthField;
}

const declaring = "A declared {NAME} is replaced with its value; any other stays as typed.";
const fileSecrets = "A file secret gives the path of a private file.";

/** The rows that {NAME} stands for. Nothing shows until there is one, or a name in braces that could be one. */
function Variables({ form, secrets, warning }: FieldsProps) {
  const stdio = form.values.transport === "stdio";
  const startingRow = (name: string) =>
    secrets && name !== "PWD" ? { name, secret: "" } : { name, value: hostPrefix + name };
  return (
    <RowList
      list="variables"
      rows={form.values.variables}
      description={stdio && secrets ? `${declaring} ${fileSecrets}` : declaring}
      undeclared={undeclaredVariables(form.values).map(startingRow)}
      secrets={secrets}
      files={stdio}
      error={form.error}
      warning={warning}
      onChange={(variables) => form.set({ variables })}
    />
  );
}

export function RemoteFields({ form, secrets, warning, focus }: FieldsProps) {
  return (
    <>
      <TextInput
        label="URL"
        description={
          form.values.url?.includes("?") || warning("url")
            ? "Write {NAME} in its path or query to fill in a secret or a host variable."
            : undefined
        }
        placeholder="https://mcp.example.com/mcp"
        spellCheck={false}
        data-autofocus={focus === "url" || undefined}
        {...form.text("url")}
      />
      <FieldWarning>{warning("url")}</FieldWarning>
      <Variables form={form} secrets={secrets} warning={warning} />
      <RowList
        list="headers"
        rows={form.values.headers}
        secrets={secrets}
        error={form.error}
        warning={warning}
        onChange={(headers) => form.set({ headers })}
      />
      {!secrets && <BearerField form={form} warning={warning} />}
    </>
  );
}

export function BearerField({ form, warning }: FieldsProps) {
  return (
    <>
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

export function StdioFields({ form, secrets, warning }: FieldsProps) {
  const { command = "", args = [], env } = form.values;
  const [program, ...typedArgs] = splitCommand(command);
  const hosted = isHosted(form.values);
  return (
    <>
      <TextInput
        label="Command"
        description="The program alone, with each argument in a row of its own. You can paste a whole line and split it."
        placeholder="npx"
        spellCheck={false}
        {...form.text("command")}
      />
      {program && typedArgs.length > 0 && (
        <FieldWarning
          action={
            <Button
              size="xs"
              variant="default"
              onClick={() => form.set({ command: program, args: [...typedArgs, ...args] })}
            >
              Split into arguments
            </Button>
          }
        >
          No shell reads this, so all of it would be taken for the program's name.
        </FieldWarning>
      )}
      <FieldWarning>{warning("command")}</FieldWarning>
      <FieldList
        label="Arguments"
        description={`Write {NAME} in one to fill in a secret or a host variable.${hosted ? "" : " {PWD} can be the task's folder."}`}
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
      <Variables form={form} secrets={secrets} warning={warning} />
      <RowList
        list="env"
        rows={env}
        description={secrets && env?.length ? fileSecrets : undefined}
        files
        secrets={secrets}
        error={form.error}
        warning={warning}
        onChange={(rows) => form.set({ env: rows })}
      />
    </>
  );
}

export function FolderField({ form, warning }: FieldsProps) {
  return (
    <>
      <TextInput
        label="Working folder"
        description={
          isHosted(form.values)
            ? "Optional. Where the command starts, in place of an empty folder. The worker must let commands read it."
            : "Optional. Where the command starts: absolute, or relative to the task's folder."
        }
        spellCheck={false}
        {...form.text("cwd")}
      />
      <FieldWarning>{warning("cwd")}</FieldWarning>
    </>
  );
}
