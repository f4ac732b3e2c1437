import { Kbd, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { useSearchParam } from "@/hooks/useSearchParam";

/** Edits `q` in the URL. The slash key focuses it. */
export function SearchInput({ label }: { label: string }) {
  const [q = "", setQ] = useSearchParam("q");
  const [typed, setTyped] = useState(q);
  const input = useRef<HTMLInputElement>(null);
  const search = useDebouncedCallback(setQ, 200);
  useHotkeys([["/", () => input.current?.focus(), { usePhysicalKeys: false }]]);
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(q);
  }, [q]);
  return (
    <TextInput
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      w={260}
      leftSection={<IconSearch size={15} aria-hidden />}
      rightSection={!typed && <Kbd size="xs">/</Kbd>}
      value={typed}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        search(value.trim());
      }}
    />
  );
}
