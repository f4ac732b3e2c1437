import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "./client";
import type { Schema } from "./types";

/** All of a large server's tools would pass the size of one request. */
const toolsPerRequest = 500;

/** Leaves out the digests that no verdict on these tools rests on, since they are most of a request's size. */
function trialOf(layers: Schema<"ToolRules">[], tools: Schema<"TriedTool">[]): Schema<"RulesTrial"> {
  const tried = new Set(tools.map(({ name }) => name));
  const pinned = new Set(
    layers.flatMap(({ tools = [] }) => tools.filter((rule) => rule.digest).map(({ name }) => name)),
  );
  // Without its pin, a name that ends in * would be a pattern.
  const keepsPin = ({ name }: Schema<"ToolRule">) => tried.has(name) || name.endsWith("*");
  return {
    layers: layers.map((layer) => ({
      ...layer,
      tools: layer.tools?.map((rule) => (keepsPin(rule) ? rule : { ...rule, digest: undefined })),
    })),
    tools: tools.map((tool) => (pinned.has(tool.name) ? tool : { name: tool.name, inputSchema: tool.inputSchema })),
  };
}

async function tryRules({ layers, tools }: Schema<"RulesTrial">, signal: AbortSignal) {
  const replies = [];
  for (let start = 0; start < tools.length; start += toolsPerRequest) {
    const body = trialOf(layers, tools.slice(start, start + toolsPerRequest));
    replies.push(bodyOf(client.POST("/tool-rules/preview", { body, signal })));
  }
  const all = (await Promise.all(replies)).flatMap(({ items }) => items);
  return { all, byName: new Map(all.map((verdict) => [verdict.name, verdict])) };
}

/** What the gateway would make of some tools. */
export function useToolVerdicts(trial: Schema<"RulesTrial">) {
  const { data, error, isPending, isPlaceholderData } = useQuery({
    // As text, since the library's own hash of thousands of objects would slow every render.
    queryKey: ["tool-verdicts", JSON.stringify(trial)],
    queryFn: ({ signal }) => tryRules(trial, signal),
    placeholderData: keepPreviousData,
    structuralSharing: false,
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
