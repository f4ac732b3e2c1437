import { useToolVerdicts } from "@/api/toolVerdicts";
import type { Schema } from "@/api/types";
import { finished, hasArguments, hasRules, isPattern, type Layer } from "@/lib/toolRules";

/** A row of the picker: a tool that a test found, or a name or pattern that only the rules have. */
export type Listed = Partial<Schema<"Tool">> & { name: string };

type Property = { type?: unknown; enum?: unknown };

/** The arguments that a tool takes, if a test has told. */
export function argumentsOf({ definition }: Listed): string[] | undefined {
  const schema = definition?.inputSchema as { properties?: object } | undefined;
  return schema && Object.keys(schema.properties ?? {});
}

/** Only what a verdict rests on is sent, since whole schemas could pass the size of a request. */
function tried({ name, definition }: Listed): Schema<"TriedTool"> {
  const schema = definition?.inputSchema as { properties?: Record<string, Property | null> } | undefined;
  const properties = Object.entries(schema?.properties ?? {}).map(([key, of]) => [
    key,
    { type: of?.type, enum: of?.enum },
  ]);
  return { name, inputSchema: schema && { properties: Object.fromEntries(properties) } };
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
