import { useToolVerdicts } from "@/api/toolVerdicts";
import type { Schema } from "@/api/types";
import { count, whole } from "@/lib/format";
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
function outline({ definition }: Listed): Schema<"TriedTool">["inputSchema"] {
  const schema = definition?.inputSchema as { properties?: Record<string, Property | null> } | undefined;
  const properties = Object.entries(schema?.properties ?? {}).map(([key, of]) => [
    key,
    { type: of?.type, enum: of?.enum },
  ]);
  return schema && { properties: Object.fromEntries(properties) };
}

/** Asks what agents get of some tools under some layers of rules. */
export function useVerdicts(layers: Layer[], tools: Listed[]) {
  const limitsArguments = layers.some((layer) => layer.tools?.some(hasArguments));
  return useToolVerdicts({
    layers: layers.filter(hasRules).map(finished),
    tools: tools.map((tool) => ({
      name: tool.name,
      digest: tool.digest,
      olderDigests: tool.olderDigests,
      inputSchema: limitsArguments ? outline(tool) : undefined,
    })),
  });
}

/** Asks which rows are denied, whatever is allowed. */
export function useDenials(layers: Layer[], rows: Listed[]) {
  const denials = layers.map(({ deniedTools }) => ({ deniedTools })).filter(hasRules);
  const names = rows.filter((row) => !isPattern(row)).map(({ name }) => ({ name }));
  return useToolVerdicts({ layers: denials, tools: denials.length > 0 ? names : [] });
}

/** Such as "The rules allow 2 of 5 tools, 1 pinned". */
export function tally(verdicts: Schema<"ToolVerdict">[]): string {
  const allowed = verdicts.filter((verdict) => verdict.allowed);
  const pinned = allowed.filter((verdict) => verdict.pinned).length;
  return `The rules allow ${whole(allowed.length)} of ${count(verdicts.length, "tool")}${pinned > 0 ? `, ${whole(pinned)} pinned` : ""}`;
}
