import { Autocomplete, Group, Stack, TagsInput, Text } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import { useState } from "react";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { revealHidden } from "@/lib/format";
import { type Arguments, formatValue, parseValue, type Rule } from "@/lib/toolRules";
import classes from "./ToolPicker.module.css";

interface Props {
  rule: Rule;
  /** The names to suggest. */
  known: string[];
  onChange: (limits: Arguments) => void;
}

/** The values that one rule's arguments may have. */
export function ArgumentLimits({ rule, known, onChange }: Props) {
  const [typed, setTyped] = useState("");
  const [added, setAdded] = useState<string>();
  const limits = rule.arguments ?? {};
  const isFree = (name: string) => name !== "" && !Object.hasOwn(limits, name);

  function add(name: string) {
    if (!isFree(name)) return;
    onChange({ ...limits, [name]: [] });
    setAdded(name);
    setTyped("");
  }
  const remove = (name: string) => onChange(Object.fromEntries(Object.entries(limits).filter(([key]) => key !== name)));

  return (
    <Stack
      className={classes.arguments}
      role="group"
      aria-label={`Arguments of ${rule.name}`}
      gap={6}
      my={6}
      p="xs"
      bdrs={8}
      bg="var(--sunken)"
    >
      {Object.entries(limits).map(([name, values]) => (
        <Group key={name} gap={4} align="flex-end" wrap="nowrap">
          <TagsInput
            flex={1}
            miw={0}
            size="xs"
            label={`${revealHidden(name)} must be`}
            placeholder={values.length > 0 ? "or…" : "Type a value and press Enter"}
            // A wider one would wrap as a value is added, and move a button from under the pointer.
            styles={{ inputField: { minWidth: 24, flexBasis: 24 } }}
            autoFocus={name === added}
            splitChars={[]}
            isDuplicate={(value, others) => others.includes(value)}
            value={[...new Set(values.map(formatValue))]}
            onChange={(texts) => onChange({ ...limits, [name]: texts.map(parseValue) })}
          />
          <IconButton label={`Remove the limit on ${name}`} icon={IconX} onClick={() => remove(name)} />
        </Group>
      ))}
      <Group gap={6}>
        <Autocomplete
          flex="1 1 8rem"
          size="xs"
          aria-label="Argument"
          placeholder="An argument's name"
          data={known.filter(isFree)}
          limit={50}
          value={typed}
          onChange={setTyped}
          onKeyDown={(event) => {
            // While an option is highlighted, Enter chooses it.
            if (event.key !== "Enter" || event.currentTarget.getAttribute("aria-activedescendant")) return;
            event.preventDefault();
            add(typed.trim());
          }}
        />
        <ActionButton size="xs" variant="default" onClick={() => add(typed.trim())}>
          Limit it
        </ActionButton>
      </Group>
      <Text size="xs" c="dimmed">
        Such as shop, agent/*, 42 or true. For the text 42, type "42".
      </Text>
    </Stack>
  );
}
