import { useDebouncedCallback } from "@mantine/hooks";
import { type ChangeEvent, useState } from "react";
import { useSearchParam } from "./useSearchParam";

/** Props for a text input that edits a parameter of the URL, whenever the typing pauses. */
export function useTypedParam(name: string) {
  const [value = "", setValue] = useSearchParam(name);
  const [typed, setTyped] = useState<string>();
  const apply = useDebouncedCallback(setValue, 200);
  return {
    value: typed ?? value,
    onChange({ currentTarget }: ChangeEvent<HTMLInputElement>) {
      setTyped(currentTarget.value);
      apply(currentTarget.value.trim());
    },
    onBlur() {
      apply.flush();
      setTyped(undefined);
    },
  };
}
