import { Checkbox, Group, Radio, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { type Column, DataTable } from "@/components/DataTable";
import { ProblemNotice } from "@/components/ProblemNotice";
import { count } from "@/lib/format";
import {
  allowingOnly,
  allowsNone,
  asTicked,
  everyTool,
  hasRules,
  isPattern,
  type Layer,
  type Rule,
  withRules,
} from "@/lib/toolRules";
import { ToolCell } from "./ToolCell";
import classes from "./ToolPicker.module.css";
import { type Listed, tally, useDenials, useVerdicts } from "./useVerdicts";

interface Props {
  /** What a connection test found, if one has been run. */
  tools?: Schema<"Tool">[];
  value: Layer;
  /** The other layers that a call must pass. */
  above?: Layer[];
  /** Why the rules cannot be changed. The tools can still be searched and read. */
  denied?: string;
  onChange: (edits: Layer) => void;
}

/** Edits one layer of rules: ticks the tools and patterns to allow or deny, pins tools, and limits their arguments. */
export function ToolPicker({ tools, value, above = [], denied, onChange }: Props) {
  const [search, setSearch] = useState("");
  const ticked = asTicked(value);
  const { tools: rules, deniedTools } = ticked;
  const allowed = new Map(rules.map((rule) => [rule.name, rule]));
  const listed = rowsOf(tools, [...allowed.keys(), ...deniedTools]);
  const wanted = search.trim();
  const stem = wanted.replace(/\*$/, "").toLowerCase();
  const matching = listed.filter(({ name }) => name.toLowerCase().includes(stem));
  const layers = [...above, value];
  const verdicts = useVerdicts(layers, tools ?? listed.filter((row) => !isPattern(row)));
  const denials = useDenials([...above, ticked], listed);
  const isDenied = (name: string) => denials.of(name)?.allowed === false;
  const isListing = rules.length > 0 || allowsNone(value);

  const allowOnly = (next: Rule[]) => onChange(allowingOnly(value, next));
  const put = (change: Rule | Rule[]) => allowOnly(withRules(rules, [change].flat()));
  const drop = (name: string) => allowOnly(rules.filter((rule) => rule.name !== name));
  const deny = (name: string) => onChange({ deniedTools: [...new Set([...(value.deniedTools ?? []), name])] });
  const lift = (name: string) => onChange({ deniedTools: value.deniedTools?.filter((entry) => entry !== name) });

  const columns: Column<Listed>[] = [
    tickColumn("Allow", ({ name, digest }) => ({
      checked: allowed.has(name),
      disabled: !!denied || (isDenied(name) && !allowed.has(name)),
      // Without its pin, a tool whose name ends in * would be a pattern.
      onTick: (on) => (on ? put({ name, digest: name.endsWith("*") ? digest : undefined }) : drop(name)),
    })),
    ...(tools || rules.some((rule) => rule.digest)
      ? [
          tickColumn("Pin", ({ name, digest }) => ({
            checked: !!allowed.get(name)?.digest,
            disabled: !!denied || (allowed.get(name)?.digest ? name.endsWith("*") : !digest || isDenied(name)),
            onTick: (on) => put({ name, digest: on ? digest : undefined }),
          })),
        ]
      : []),
    tickColumn("Deny", ({ name }) => ({
      color: "red",
      checked: deniedTools.includes(name),
      disabled: !!denied,
      onTick: (on) => (on ? deny(name) : lift(name)),
    })),
    {
      header: "Tool",
      leads: true,
      cell: (tool) => (
        <ToolCell
          tool={tool}
          rule={allowed.get(tool.name)}
          found={tools}
          isDenied={isDenied(tool.name)}
          verdict={layers.some(hasRules) ? verdicts.of(tool.name) : undefined}
          onLimit={denied ? undefined : (limits) => put({ name: tool.name, arguments: limits })}
        />
      ),
    },
  ];

  // A pin is left alone, so a tool that changed under it is never accepted in bulk.
  const pinnable = matching.filter(({ name, digest }) => digest && !allowed.get(name)?.digest && !isDenied(name));
  const action = (label: string, onClick: () => void, disabled = false, reason = denied) => (
    <ActionButton size="xs" variant="default" denied={reason} disabled={disabled} onClick={onClick}>
      {label}
    </ActionButton>
  );
  const pinAll = (chosen: Listed[], noun: string, obstacle?: string) =>
    chosen.length > 0 &&
    action(
      `Allow and pin ${count(chosen.length, noun)}`,
      () => put(chosen.map(({ name, digest }) => ({ name, digest }))),
      denials.pending || !!denials.error,
      denied ?? obstacle,
    );
  const addTyped = (verb: string, add: () => void) =>
    action(wanted.endsWith("*") ? `${verb} the pattern` : `${verb} it by name`, () => {
      add();
      setSearch("");
    });
  const allowsAll = rules.some((rule) => rule.name === everyTool && isPattern(rule));
  const isNew =
    wanted && !listed.some(({ name }) => name === wanted) && (!tools || wanted.endsWith("*") || matching.length === 0);

  return (
    <Stack gap="sm" className={classes.picker} aria-busy={verdicts.pending || denials.pending}>
      <Group gap="xs" justify="space-between">
        <Radio.Group
          aria-label="Tools to allow"
          value={isListing ? "these" : "all"}
          onChange={(choice) => (choice === "all" ? onChange({ tools: [], deniedTools }) : allowOnly([]))}
        >
          <Group gap="md" style={{ rowGap: 6 }}>
            <Radio
              value="all"
              disabled={!!denied}
              label={above.some(hasRules) ? "All that other rules allow" : "All tools"}
            />
            <Radio value="these" disabled={!!denied} label="Only those ticked" />
          </Group>
        </Radio.Group>
        <Text size="sm" c="dimmed" role="status">
          {tools && verdicts.all && tally(verdicts.all)}
        </Text>
      </Group>
      <Group gap="xs">
        <TextInput
          type="search"
          size="xs"
          aria-label="Find or name a tool"
          placeholder="A tool, or a pattern: get_*"
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        {isNew && addTyped("Allow", () => put({ name: wanted }))}
        {isNew && addTyped("Deny", () => deny(wanted))}
        {pinAll(pinnable, "tool")}
        {pinAll(
          pinnable.filter(({ readOnly }) => readOnly),
          "read-only tool",
          allowsAll ? "The rule * would still allow every other tool. Untick it first." : undefined,
        )}
        {/* Beside other rules, the one for every tool would widen the list. */}
        {!isListing && !wanted && action("Limit an argument of every tool", () => put({ name: everyTool }))}
      </Group>
      <ProblemNotice error={verdicts.error ?? denials.error} />
      {matching.length > 0 && (
        <DataTable noun="tools" items={matching} atFirst={25} rowKey={({ name }) => name} columns={columns} />
      )}
    </Stack>
  );
}

/** The patterns, then the tools that were found, then the other names that the rules have. */
function rowsOf(found: Listed[] = [], named: string[]): Listed[] {
  const foundNames = new Set(found.map(({ name }) => name));
  const others = [...new Set(named)].filter((name) => !foundNames.has(name)).map((name) => ({ name }));
  return [...others.filter(isPattern), ...found, ...others.filter((row) => !isPattern(row))];
}

interface Tick {
  checked: boolean;
  disabled: boolean;
  color?: string;
  onTick: (ticked: boolean) => void;
}

function tickColumn(header: string, tickOf: (tool: Listed) => Tick): Column<Listed> {
  return {
    header,
    width: 1,
    cell(tool) {
      const { onTick, ...box } = tickOf(tool);
      return (
        <Checkbox aria-label={`${header} ${tool.name}`} {...box} onChange={(event) => onTick(event.target.checked)} />
      );
    },
  };
}
