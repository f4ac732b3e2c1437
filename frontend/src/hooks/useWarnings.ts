import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { messagesAbout } from "@/api/problem";
import type { Schema } from "@/api/types";

/** Asks the API, with a dry run whenever the typing pauses, what it would warn of. Errors wait for the real save. */
export function useWarnings<Values>(
  values: Values,
  dryRun: (values: Values) => Promise<{ warnings: Schema<"Warning">[] }>,
  enabled: boolean,
) {
  const [settled] = useDebouncedValue(JSON.stringify(values), 300);
  const { data } = useQuery({
    queryKey: ["warnings", useId(), settled],
    queryFn: () => dryRun(JSON.parse(settled)),
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (field: string) => messagesAbout(field, data?.warnings);
}
