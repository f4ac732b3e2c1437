import type { Schema } from "@/api/types";
import { revealHidden } from "./format";

export type Rule = Schema<"ToolRule">;
/** A server's, a binding's or a launch's rules. */
export type Layer = Schema<"ToolRules">;
export type Arguments = NonNullable<Rule["arguments"]>;

export const everyTool = "*";

export function isPattern({ name, digest }: Rule): boolean {
  return !digest && name.endsWith("*");
}

export function hasArguments(rule: Pick<Rule, "arguments">): boolean {
  return Object.keys(rule.arguments ?? {}).length > 0;
}

export function hasRules({ tools, deniedTools }: Layer): boolean {
  return !!(tools?.length || deniedTools?.length);
}

/** Adds rules, or changes those of the same names. What a change does not mention is kept. */
export function withRules(rules: Rule[], changes: Rule[]): Rule[] {
  const byName = new Map(rules.map((rule) => [rule.name, rule]));
  for (const change of changes) byName.set(change.name, { ...byName.get(change.name), ...change });
  return [...byName.values()];
}

/** Moves the pin of a changed tool to what was seen. */
export function withAccepted(rules: Rule[] = [], { tool, pinnedDigest, seenDigest }: Schema<"ToolDrift">): Rule[] {
  return rules.map((rule) =>
    rule.name === tool && rule.digest === pinnedDigest ? { ...rule, digest: seenDigest } : rule,
  );
}

/** Whether a layer has no tool ticked and means it. An empty list allows every tool, so this is kept as a denial of all. */
export function allowsNone({ tools = [], deniedTools = [] }: Layer): boolean {
  return tools.length === 0 && deniedTools.includes(everyTool);
}

/** The layer as a picker shows it: without the denial that stands for an empty list. */
export function asTicked(layer: Layer): Required<Layer> {
  const { tools = [], deniedTools = [] } = layer;
  return { tools, deniedTools: allowsNone(layer) ? deniedTools.filter((name) => name !== everyTool) : deniedTools };
}

/** The layer that allows only some rules, be they none. */
export function allowingOnly(layer: Layer, tools: Rule[]): Layer {
  const { deniedTools } = asTicked(layer);
  return { tools, deniedTools: tools.length > 0 ? deniedTools : [...new Set([...deniedTools, everyTool])] };
}

/** Reads an argument's value as it was typed: true, false, a whole number, text in quotes, or else plain text. */
export function parseValue(typed: string): unknown {
  if (typed === "true" || typed === "false") return typed === "true";
  if (Number.isSafeInteger(Number(typed)) && String(Number(typed)) === typed) return Number(typed);
  try {
    return typed.startsWith('"') ? JSON.parse(typed) : typed;
  } catch {
    return typed;
  }
}

/** The reverse of parseValue. Text is quoted only where it would otherwise be misread. */
export function formatValue(value: unknown): string {
  const isPlain = typeof value === "string" && value !== "" && value === value.trim() && parseValue(value) === value;
  return isPlain ? value : JSON.stringify(value);
}

/** Such as "owner = acme, head = agent/* or main". */
export function describeArguments(limits: Arguments = {}): string {
  const described = Object.entries(limits).map(([name, values]) => `${name} = ${values.map(formatValue).join(" or ")}`);
  return revealHidden(described.join(", "));
}

/** Leaves out the arguments that have no value yet, which would have a whole preview refused. */
export function finished({ tools, deniedTools }: Layer): Layer {
  const rules = tools?.map((rule) => {
    const limits = Object.entries(rule.arguments ?? {}).filter(([, values]) => values.length > 0);
    return limits.length > 0 ? { ...rule, arguments: Object.fromEntries(limits) } : { ...rule, arguments: undefined };
  });
  return { tools: rules, deniedTools };
}
