import { Group, TagsInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { bodyOf, client } from "@/api/client";
import type { Schema } from "@/api/types";
import { usePageAccess } from "@/hooks/usePageAccess";
import { scopeLabels } from "@/lib/labels";
import { sameName } from "@/lib/names";
import { paths } from "@/lib/paths";
import { ClassBadge } from "./Badge";

/** Whose refs are offered. Without an environment that the user may see, they are the platform's, with no readiness. */
interface RefSource {
  project?: string;
  environment?: string;
  agent?: Schema<"Agent">;
  /** Refs of a package that is being edited. They are listed first. */
  packageRefs?: Omit<Choice, "group">[];
}

interface Choice {
  ref: string;
  group: string;
  readiness?: Schema<"Class">;
}

const ownGroup = "This package";
const otherGroup = "Unresolved";
const limit = 50;

/** Refs are the same whatever their letter case. */
const fold = (ref: string) => ref.toLowerCase();

async function loadChoices({ project, environment, agent }: RefSource, q: string): Promise<Choice[]> {
  if (!project) {
    const { items } = await bodyOf(client.GET("/mcp-servers", { params: { query: { q, limit } } }));
    return items.map(({ name }) => ({ ref: name, group: scopeLabels.platform }));
  }
  const params = { path: { project }, query: { environment, agent, q, limit } };
  const { items } = await bodyOf(client.GET("/projects/{project}/ref-choices", { params }));
  return items.map((entry) => {
    const scope = entry.server?.scope ?? entry.candidates[0]?.scope;
    return { ref: entry.ref, group: scope ? scopeLabels[scope] : otherGroup, readiness: entry.class };
  });
}

interface Props extends RefSource {
  label: string;
  description?: string;
  error?: string;
  disabled?: boolean;
  value: string[];
  onChange: (refs: string[]) => void;
}

/** Picks refs, grouped by scope and with their readiness. A ref that nothing provides yet can be typed. */
export function RefPicker({ project, environment, agent, packageRefs = [], ...input }: Props) {
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState(false);
  const [q] = useDebouncedValue(search.trim(), 150);
  const { state: access } = usePageAccess(paths.ledger(project ?? "", { environment }));
  const source = environment && access === "open" ? { project, environment, agent } : {};
  const { data: found = [] } = useQuery({
    queryKey: ["ref-choices", source, q],
    queryFn: () => loadChoices(source, q),
    enabled: !project || access !== "pending",
    placeholderData: keepPreviousData,
  });
  const own = packageRefs.map((choice) => ({ ...choice, group: ownGroup }));
  const choices = new Map([...found, ...own].map((choice) => [fold(choice.ref), choice]));
  for (const ref of input.value) choices.delete(fold(ref));
  const groups = [ownGroup, ...Object.values(scopeLabels), otherGroup].map((group) => ({
    group,
    items: [...choices.values()].filter((choice) => choice.group === group).map((choice) => choice.ref),
  }));
  return (
    <TagsInput
      {...input}
      placeholder="Pick or type a ref"
      data={groups}
      splitChars={[",", " "]}
      // Left open, the list would cover the next field and the form's buttons.
      dropdownOpened={opened}
      onDropdownOpen={() => setOpened(true)}
      onDropdownClose={() => setOpened(false)}
      openOnFocus={false}
      onClick={() => setOpened(true)}
      searchValue={search}
      onSearchChange={(typed) => {
        setSearch(typed);
        setOpened(typed.trim() !== "");
      }}
      renderOption={({ option }) => {
        const readiness = choices.get(fold(String(option.value)))?.readiness;
        return (
          <Group justify="space-between" flex={1} gap={4} style={{ overflowWrap: "anywhere" }}>
            {option.value} {readiness && <ClassBadge value={readiness} />}
          </Group>
        );
      }}
    />
  );
}

interface Refs {
  required?: string[];
  additional?: string[];
}

interface RefsProps extends RefSource {
  value: Refs;
  onChange: (refs: Required<Refs>) => void;
  error?: (field: string) => string | undefined;
  disabled?: boolean;
}

/** The required and the additional refs. Adding a ref to one takes it out of the other. */
export function RefsFields({ value: { required = [], additional = [] }, onChange, error, ...picker }: RefsProps) {
  const without = (refs: string[], taken: string[]) =>
    refs.filter((ref) => !taken.some((other) => sameName(other, ref)));
  return (
    <>
      <RefPicker
        {...picker}
        label="Required MCPs"
        description="A launch is refused while one of these is unavailable."
        error={error?.("required")}
        value={required}
        onChange={(refs) => onChange({ required: refs, additional: without(additional, refs) })}
      />
      <RefPicker
        {...picker}
        label="Additional MCPs"
        description="One that is unavailable is withheld, and the task starts without it."
        error={error?.("additional")}
        value={additional}
        onChange={(refs) => onChange({ required: without(required, refs), additional: refs })}
      />
    </>
  );
}
