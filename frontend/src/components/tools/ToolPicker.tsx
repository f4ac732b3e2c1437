import { Button, Checkbox, Group, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { type Column, DataTable } from "@/components/DataTable";
import { ProblemNotice } from "@/components/ProblemNotice";
import { count } from "@/lib/format";
import { everyTool, isPattern, type Layer, type Rule, withRules } from "@/lib/toolRules";
import { ToolCell } from "./ToolCell";
import classes from "./ToolPicker.module.css";
import { type Listed, useVerdicts } from "./useVerdicts";

const pageSize = 25;

interface Props {
  /** What a connection test found, if one has been run. */
  tools?: Schema<"Tool">[];
  value: Layer;
  /** The layers that this one narrows. */
  above?: Layer[];
  /** Why the rules cannot be changed. The tools can still be searched and read. */
  denied?: string;
  /** Gets only the list that has changed. */
  onChange: (edits: Layer) => void;
}

/** Edits one layer of rules: ticks the tools and patterns to allow or deny, pins tools, and limits their arguments. */
export function ToolPicker({ tools, value, above = [], denied, onChange }: Props) {
  const [search, setSearch] = useState("");
  const [length, setLength] = useState(pageSize);
  const { tools: rules = [], deniedTools = [] } = value;
  const allowed = new Map(rules.map((rule) => [rule.name, rule]));
  const listed = rowsOf(tools, [...allowed.keys(), ...deniedTools]);
  const wanted = search.trim();
  const stem = wanted.replace(/\*$/, "").toLowerCase();
  const matching = listed.filter(({ name }) => name.toLowerCase().includes(stem));
  const shown = matching.slice(0, length);
  const { isDenied, knowsDenials, verdictOf, pending, error } = useVerdicts(value, above, listed, shown);

  const put = (change: Rule | Rule[]) => onChange({ tools: withRules(rules, [change].flat()) });
  const drop = (name: string) => onChange({ tools: rules.filter((rule) => rule.name !== name) });
  const deny = (name: string) => onChange({ deniedTools: [...deniedTools, name] });
  const lift = (name: string) => onChange({ deniedTools: deniedTools.filter((entry) => entry !== name) });

  const columns: Column<Listed>[] = [
    tickColumn("Allow", ({ name, digest }) => ({
      checked: allowed.has(name),
      disabled: !!denied || (isDenied(name) && !allowed.has(name)),
      // Without its pin, a tool whose name ends in * would be a pattern.
      onTick: (ticked) => (ticked ? put({ name, digest: name.endsWith("*") ? digest : undefined }) : drop(name)),
    })),
    ...(tools || rules.some((rule) => rule.digest)
      ? [
          tickColumn("Pin", ({ name, digest }) => ({
            checked: !!allowed.get(name)?.digest,
            disabled: !!denied || (allowed.get(name)?.digest ? name.endsWith("*") : !digest || isDenied(name)),
            onTick: (ticked) => put({ name, digest: ticked ? digest : undefined }),
          })),
        ]
      : []),
    tickColumn("Deny", ({ name }) => ({
      color: "red",
      checked: deniedTools.includes(name),
      disabled: !!denied,
      onTick: (ticked) => (ticked ? deny(name) : lift(name)),
    })),
    {
      header: "Tool",
      cell: (tool) => (
        <ToolCell
          tool={tool}
          rule={allowed.get(tool.name)}
          found={tools}
          isDenied={isDenied(tool.name)}
          verdict={verdictOf(tool.name)}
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
      !knowsDenials,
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
    <Stack gap="sm" className={classes.picker} aria-busy={pending}>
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
        {rules.length > 0
          ? action("Clear the list", () => onChange({ tools: [] }))
          : !wanted && action("Limit an argument of every tool", () => put({ name: everyTool }))}
        <Text size="sm" c="dimmed" ml="auto" role="status">
          {summary(value, above, isDenied)}
        </Text>
      </Group>
      <ProblemNotice error={error} />
      {shown.length > 0 && <DataTable noun="tools" items={shown} rowKey={({ name }) => name} columns={columns} />}
      {matching.length > length && (
        <Button variant="default" size="xs" mx="auto" onClick={() => setLength(length + 4 * pageSize)}>
          Show more of {count(matching.length, "tool")}
        </Button>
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

function summary({ tools: rules = [], deniedTools = [] }: Layer, above: Layer[], isDenied: (tool: string) => boolean) {
  if (rules.length === 0) {
    if (above.length > 0) return deniedTools.length > 0 ? "Narrowed by the denied alone" : "None ticked: not narrowed";
    return deniedTools.length > 0 ? "Every tool is allowed but the denied" : "None ticked: every tool is allowed";
  }
  const patterns = rules.filter(isPattern).length;
  const named = rules.filter((rule) => !isPattern(rule) && !isDenied(rule.name));
  const pinned = named.filter((rule) => rule.digest).length;
  const parts = [
    (named.length > 0 || patterns === 0) && count(named.length, "tool"),
    patterns > 0 && count(patterns, "pattern"),
  ];
  return `${parts.filter(Boolean).join(" and ")} allowed, ${pinned.toLocaleString("en")} pinned`;
}
