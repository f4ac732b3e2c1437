import type { Schema } from "@/api/types";
import { Disclosure } from "@/components/Disclosure";
import { Mono } from "@/components/Mono";
import { count, revealHidden } from "@/lib/format";
import { describeArguments, everyTool, hasArguments, isPattern, type Rule } from "@/lib/toolRules";

const maxNamed = 50;

function nameOf(rule: Rule): string {
  if (isPattern(rule) && rule.name === everyTool) return "every tool";
  return revealHidden(rule.name) + (rule.digest ? " (pinned)" : "");
}

function Names({ names }: { names: string[] }) {
  const all = <Mono>{names.join(", ")}</Mono>;
  if (names.length <= maxNamed) return all;
  return (
    <Disclosure small summary={count(names.length, "tool")}>
      {all}
    </Disclosure>
  );
}

/** An allow-list, with a line for each rule that limits arguments. */
export function allowedFact(rules: Rule[] = []) {
  if (rules.length === 0) return undefined;
  return (
    <>
      <Names names={rules.filter((rule) => !hasArguments(rule)).map(nameOf)} />
      {rules.filter(hasArguments).map((rule) => (
        <Mono key={rule.name} display="block">
          {nameOf(rule)}, with {describeArguments(rule.arguments)}
        </Mono>
      ))}
    </>
  );
}

export function deniedFact(deniedTools: string[] = []) {
  return deniedTools.length > 0 && <Names names={deniedTools.map(revealHidden)} />;
}

/** The layers that a call must pass, but for the first one's denied tools, which are among a definition's facts. */
export function ruleFacts({ tools, deniedTools, bindingRules, limits }: Schema<"ResolvedServer">) {
  const unlisted = deniedTools?.length ? "All but the denied" : "All";
  return {
    Tools: allowedFact(tools) ?? (limits ? `${unlisted}, within the launch's limits` : unlisted),
    "Binding allows only": allowedFact(bindingRules?.tools),
    "Binding denies": deniedFact(bindingRules?.deniedTools),
    "Launch allows only": allowedFact(limits?.tools),
    "Launch denies": deniedFact(limits?.deniedTools),
  };
}
