import { useToolVerdicts } from "@/api/toolVerdicts";
import type { Schema } from "@/api/types";
import { hasArguments, hasRules, isPattern, type Layer } from "@/lib/toolRules";

/** A row of the picker: a tool that a test found, or a name or pattern that only the rules have. */
export type Listed = Partial<Schema<"Tool">> & { name: string };

/** The arguments that a tool takes, if a test has told. */
export function argumentsOf({ definition }: Listed): string[] | undefined {
  const schema = definition?.inputSchema as { properties?: object } | undefined;
  return schema && Object.keys(schema.properties ?? {});
}

/** Only its arguments' names are sent, since whole schemas could pass the size of a request. */
function tried(tool: Listed): Schema<"TriedTool"> {
  const names = argumentsOf(tool);
  return { name: tool.name, inputSchema: names && { properties: Object.fromEntries(names.map((name) => [name, {}])) } };
}

/** An argument that has no value yet would have the whole trial refused. */
function finished({ tools, deniedTools }: Layer): Layer {
  const rules = tools?.map((rule) => {
    const limits = Object.entries(rule.arguments ?? {}).filter(([, values]) => values.length > 0);
    return limits.length > 0 ? { ...rule, arguments: Object.fromEntries(limits) } : { ...rule, arguments: undefined };
  });
  return { tools: rules, deniedTools };
}

/** Asks which of all the tools are denied and, unless the ticks say it all, what becomes of those on screen. */
export function useVerdicts(own: Layer, above: Layer[], all: Listed[], shown: Listed[]) {
  const layers = [...above, own].filter(hasRules);
  const isTool = (row: Listed) => !isPattern(row);
  const denials = useToolVerdicts({
    layers: layers.map(({ deniedTools }) => ({ deniedTools })).filter(hasRules),
    tools: all.filter(isTool).map(({ name }) => ({ name })),
  });
  const isIntricate =
    above.some(({ tools }) => tools?.length) || own.tools?.some((rule) => isPattern(rule) || hasArguments(rule));
  const verdicts = useToolVerdicts({
    layers: isIntricate ? layers.map(finished) : [],
    tools: shown.filter(isTool).map(tried),
  });
  return {
    isDenied: (tool: string) => denials.of(tool)?.allowed === false,
    knowsDenials: !denials.pending && !denials.error,
    verdictOf: verdicts.of,
    pending: denials.pending || verdicts.pending,
    error: denials.error ?? verdicts.error,
  };
}
