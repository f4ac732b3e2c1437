import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "./client";
import type { Schema } from "./types";

/** All of a large server's tools would pass the size of one request. */
const toolsPerRequest = 500;

async function tryRules({ layers, tools }: Schema<"RulesTrial">) {
  const verdicts: Schema<"ToolVerdict">[] = [];
  for (let start = 0; start < tools.length; start += toolsPerRequest) {
    const body = { layers, tools: tools.slice(start, start + toolsPerRequest) };
    verdicts.push(...(await bodyOf(client.POST("/tool-rules/preview", { body }))).items);
  }
  return { all: verdicts, byName: new Map(verdicts.map((verdict) => [verdict.name, verdict])) };
}

/** What the gateway would make of some tools. */
export function useToolVerdicts(trial: Schema<"RulesTrial">) {
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: ["tool-verdicts", trial],
    queryFn: () => tryRules(trial),
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 30_000,
  });
  return {
    all: data?.all,
    of: (tool: string) => data?.byName.get(tool),
    /** While it is true, the verdicts are missing or are those of an earlier trial. */
    pending: isPending || isPlaceholderData,
    error,
  };
}
