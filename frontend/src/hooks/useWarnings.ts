import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { messagesAbout } from "@/api/problem";
import type { Schema } from "@/api/types";

/** Asks the API, whenever the typing pauses, what saving would warn of and trusting would allow. Errors wait for the save. */
export function useWarnings<Values>(
  values: Values,
  ask: (values: Values) => Promise<Schema<"Warnings">>,
  enabled: boolean,
) {
  const [settled] = useDebouncedValue(JSON.stringify(values), 300);
  const { data } = useQuery({
    queryKey: ["warnings", useId(), settled],
    queryFn: () => ask(JSON.parse(settled)),
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { warning: (field: string) => messagesAbout(field, data?.warnings), trustMeans: data?.trustMeans };
}
