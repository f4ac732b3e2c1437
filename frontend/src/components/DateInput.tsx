import { Text, TextInput } from "@mantine/core";
import { useState } from "react";

interface Props {
  label: string;
  withTime?: boolean;
  value: string;
  onChange: (value: string) => void;
}

/** The browser's own picker, for a row of filters. It keeps what is half typed, whatever becomes of the value. */
export function DateInput({ label, withTime, value, onChange }: Props) {
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      type={withTime ? "datetime-local" : "date"}
      aria-label={label}
      leftSection={
        <Text size="sm" c="dimmed">
          {label}
        </Text>
      }
      leftSectionWidth={52}
      w={withTime ? 250 : 185}
      value={typed ?? value}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        onChange(currentTarget.value);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}
