import { Kbd, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useRef } from "react";
import { useTypedParam } from "@/hooks/useTypedParam";

/** Edits `q` in the URL. The slash key focuses it. */
export function SearchInput({ label }: { label: string }) {
  const typing = useTypedParam("q");
  const input = useRef<HTMLInputElement>(null);

  useHotkeys([["/", () => input.current?.focus(), { usePhysicalKeys: false }]]);
  return (
    <TextInput
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      w={260}
      maw={260}
      flex="1 1 9.5rem"
      leftSection={<IconSearch size={15} aria-hidden />}
      rightSection={!typing.value && <Kbd size="xs">/</Kbd>}
      {...typing}
    />
  );
}
