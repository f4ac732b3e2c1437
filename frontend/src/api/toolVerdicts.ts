import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "./client";
import type { Schema } from "./types";

/** What the gateway would make of some tools, by their names. With no layer or no tool, nothing is asked. */
export function useToolVerdicts(trial: Schema<"RulesTrial">) {
  const enabled = trial.layers.length > 0 && trial.tools.length > 0;
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: ["tool-verdicts", trial],
    async queryFn() {
      const { items } = await bodyOf(client.POST("/tool-rules/preview", { body: trial }));
      return new Map(items.map((verdict) => [verdict.name, verdict]));
    },
    enabled,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 30_000,
  });
  return {
    of: (tool: string) => (enabled ? data?.get(tool) : undefined),
    /** While it is true, the verdicts are missing or are those of an earlier trial. */
    pending: enabled && (isPending || isPlaceholderData),
    error,
  };
}
