import { Box, Button, Group, SegmentedControl, Stack, Text, TextInput } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import { Mono } from "@/components/Mono";
import { SecretSelect, type SecretSource } from "@/components/secret/SecretSelect";
import { hostPrefix, modeOf, type RowMode, withMode } from "@/lib/rows";
import { type FieldNotes, FieldWarning } from "./FieldWarning";

type Row = Schema<"Row">;

export interface RowContext {
  /** Without it, the row cannot name a stored secret. */
  secrets?: SecretSource;
  /** An overlay's rows keep their slot's name. */
  fixedName?: boolean;
  error: FieldNotes;
  warning: FieldNotes;
}

interface Props extends RowContext {
  label: string;
  /** The row's place in the request, such as `headers[0]`. */
  field: string;
  row: Row;
  namePlaceholder: string;
  onChange: (row: Row) => void;
  onRemove: () => void;
}

const modes: { value: RowMode; label: string }[] = [
  { value: "literal", label: "Literal" },
  { value: "secret", label: "Secret" },
  { value: "host", label: "Host variable" },
];

/** One header or variable. Typing env: into a literal turns it into a host reference, as the API would read it. */
export function RowFields({
  label,
  field,
  row,
  namePlaceholder,
  secrets,
  fixedName,
  error,
  warning,
  onChange,
  onRemove,
}: Props) {
  const mode = modeOf(row);
  const text = (part: "name" | "prefix" | "suffix") => ({
    value: row[part] ?? "",
    error: error(`${field}.${part}`),
    onChange: (event: { currentTarget: HTMLInputElement }) => onChange({ ...row, [part]: event.currentTarget.value }),
  });
  const warnings = ["", ".name", ".value", ".secret", ".prefix", ".suffix"].map((part) => warning(field + part));
  const addSpace = warning(`${field}.prefix`) && /\S$/.test(row.prefix ?? "") && (
    <Button size="xs" variant="default" onClick={() => onChange({ ...row, prefix: `${row.prefix} ` })}>
      Add the space
    </Button>
  );
  return (
    <Stack role="group" aria-label={label} gap={8} p={10} bdrs={8} bd="1px solid var(--line)" bg="var(--sunken)">
      <Group gap={8} wrap="nowrap" align="flex-start">
        <TextInput
          aria-label="Name"
          placeholder={namePlaceholder}
          flex={1}
          readOnly={fixedName}
          autoFocus={!row.name}
          {...text("name")}
        />
        <SegmentedControl
          aria-label="Value mode"
          bg="var(--hover)"
          data={modes.filter(({ value }) => value !== "secret" || secrets)}
          value={mode}
          onChange={(chosen) => onChange(withMode(row, chosen as RowMode))}
        />
        <IconButton label={`Remove ${label}`} icon={IconX} size={36} onClick={onRemove} />
      </Group>
      <Group gap={8} wrap="nowrap" align="flex-start">
        {mode !== "literal" && <TextInput aria-label="Prefix" placeholder="Prefix" w="22%" {...text("prefix")} />}
        <Box flex={1}>
          {mode === "secret" && secrets ? (
            <SecretSelect
              {...secrets}
              value={row.secret ?? ""}
              error={error(`${field}.secret`)}
              onChange={(secret) => onChange({ ...row, secret })}
            />
          ) : (
            <ValueInput row={row} error={error(`${field}.value`)} onChange={(value) => onChange({ ...row, value })} />
          )}
        </Box>
        {mode !== "literal" && <TextInput aria-label="Suffix" placeholder="Suffix" w="18%" {...text("suffix")} />}
      </Group>
      {mode !== "literal" && (
        <Text size="xs" c="dimmed" style={{ whiteSpace: "pre-wrap" }}>
          Sent as <Mono fz="inherit">{`${row.prefix ?? ""}••••••••${row.suffix ?? ""}`}</Mono>
        </Text>
      )}
      <FieldWarning action={addSpace}>{warnings.filter(Boolean).join(" ")}</FieldWarning>
    </Stack>
  );
}

function ValueInput({ row, error, onChange }: { row: Row; error?: string; onChange: (value: string) => void }) {
  const host = modeOf(row) === "host";
  const bare = (value: string) => value.replace(new RegExp(`^${hostPrefix}`), "");
  return (
    <TextInput
      aria-label={host ? "Variable" : "Value"}
      placeholder={host ? "GITHUB_TOKEN" : "Value, used exactly as typed"}
      autoComplete="off"
      spellCheck={false}
      leftSection={host && <Mono c="dimmed">{hostPrefix}</Mono>}
      leftSectionWidth={48}
      value={bare(row.value ?? "")}
      error={error}
      onChange={({ currentTarget: { value } }) => onChange(host ? hostPrefix + bare(value.trim()) : value)}
    />
  );
}
