import { Button, Group, Text } from "@mantine/core";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { Disclosure } from "@/components/Disclosure";
import { Mono } from "@/components/Mono";
import { revealHidden } from "@/lib/format";
import { type Arguments, describeArguments, everyTool, hasArguments, isPattern, type Rule } from "@/lib/toolRules";
import { ArgumentLimits } from "./ArgumentLimits";
import { argumentsOf, type Listed } from "./useVerdicts";

const wrapped = { whiteSpace: "pre-wrap", overflowWrap: "anywhere" } as const;

interface Props {
  tool: Listed;
  /** The rule of exactly this name. */
  rule?: Rule;
  /** What a connection test found, if one has been run. */
  found?: Listed[];
  isDenied: boolean;
  verdict?: Schema<"ToolVerdict">;
  /** Without it, the rule's arguments are only shown. */
  onLimit?: (limits: Arguments) => void;
}

/** A tool or a pattern, with what agents get of it. */
export function ToolCell({ tool, rule, found, isDenied, verdict, onLimit }: Props) {
  const [opened, setOpened] = useState(false);
  const { name, digest } = tool;
  const pattern = isPattern(rule ?? tool);
  const changed = verdict?.changed;
  const limiting = rule && (opened || hasArguments(rule) || (pattern && name === everyTool));
  const known = () => [...new Set((pattern ? (found ?? []) : [tool]).flatMap((each) => argumentsOf(each) ?? []))];
  return (
    <>
      <Group gap="xs" mih={22} style={{ rowGap: 2 }}>
        <Mono fw={600}>{revealHidden(name)}</Mono>
        {pattern && <Badge tone="info">{name === everyTool ? "Every tool" : "Pattern"}</Badge>}
        {tool.readOnly && <Badge>Read-only</Badge>}
        {isDenied && <Badge tone="bad">Denied</Badge>}
        {changed && <Badge tone="warn">Changed since it was pinned</Badge>}
        {found && !digest && !pattern && <Badge>Not offered now</Badge>}
        {rule && onLimit && !limiting && (
          <Button
            size="compact-xs"
            variant="subtle"
            aria-label={`Limit arguments of ${name}`}
            onClick={() => setOpened(true)}
          >
            Limit arguments
          </Button>
        )}
      </Group>
      {verdict && !isDenied && !changed && <Outcome verdict={verdict} />}
      {/* Never cut short: this is the text that a pin approves. */}
      <Text size="xs" c="dimmed" style={wrapped}>
        {revealHidden(tool.description ?? "")}
      </Text>
      {limiting &&
        (onLimit ? (
          <ArgumentLimits
            rule={rule}
            known={known()}
            onChange={(limits) => {
              setOpened(true);
              onLimit(limits);
            }}
          />
        ) : (
          <Mono fz="xs">{describeArguments(rule.arguments)}</Mono>
        ))}
      {tool.definition && (
        <Disclosure small summary="Definition">
          <Mono fz="xs" p="xs" bdrs={8} bg="var(--sunken)" style={wrapped}>
            {revealHidden(JSON.stringify(tool.definition, null, 2))}
          </Mono>
        </Disclosure>
      )}
    </>
  );
}

function Outcome({ verdict }: { verdict: Schema<"ToolVerdict"> }) {
  const limits = hasArguments(verdict) ? `, with ${describeArguments(verdict.arguments)}` : "";
  return (
    <Text size="xs" c={verdict.allowed ? "var(--good)" : undefined} style={wrapped}>
      {verdict.allowed ? `The rules allow it${limits}.` : `Withheld: it ${revealHidden(verdict.reason ?? "")}.`}
    </Text>
  );
}
