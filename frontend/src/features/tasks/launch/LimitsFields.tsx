import { Group, Input, Select, Stack, Text } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { testRef } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { Disclosure } from "@/components/Disclosure";
import { ProblemNotice } from "@/components/ProblemNotice";
import { ToolPicker } from "@/components/tools/ToolPicker";
import type { Form } from "@/hooks/useForm";
import type { Layer } from "@/lib/toolRules";
import type { LaunchValues } from "./request";

interface Props {
  form: Form<LaunchValues>;
  project: string;
  /** Those of the preview. */
  servers?: Schema<"ResolvedServer">[];
}

/** The launch's own rules, for any of its gateway servers. */
export function LimitsFields({ form, project, servers = [] }: Props) {
  const { limits = {}, environment = "" } = form.values;
  const put = (ref: string, layer: Layer) => form.set({ limits: { ...limits, [ref]: layer } });
  const remove = (ref: string) =>
    form.set({ limits: Object.fromEntries(Object.entries(limits).filter(([key]) => key !== ref)) });
  const free = servers.filter(({ ref, delivery }) => delivery === "gateway" && !Object.hasOwn(limits, ref));
  return (
    <Disclosure summary="Limits" filled={Object.keys(limits).length > 0} invalid={form.invalid("limits")}>
      {Object.entries(limits).map(([ref, layer]) => (
        <RefLimits
          key={`${environment}/${ref}`}
          name={ref}
          server={servers.find((server) => server.ref === ref)}
          layer={layer}
          error={form.error(`limits.${ref}`)}
          listTools={() => testRef(project, environment, ref)}
          onChange={(edits) => put(ref, { ...layer, ...edits })}
          onRemove={() => remove(ref)}
        />
      ))}
      <Select
        label="Limit the tools of"
        description="For this task alone, such as to hold it to one repository."
        placeholder="One of its gateway servers"
        nothingFoundMessage="The task has no other gateway server"
        searchable
        limit={50}
        data={free.map(({ ref }) => ref)}
        value={null}
        onChange={(ref) => ref && put(ref, {})}
      />
    </Disclosure>
  );
}

interface RefProps {
  name: string;
  server?: Schema<"ResolvedServer">;
  layer: Layer;
  error?: string;
  listTools: () => Promise<Schema<"TestResult">>;
  onChange: (edits: Layer) => void;
  onRemove: () => void;
}

function RefLimits({ name, server, layer, error, listTools, onChange, onRemove }: RefProps) {
  const test = useMutation({ mutationFn: listTools });
  const above = [{ tools: server?.tools, deniedTools: server?.deniedTools }, server?.bindingRules ?? {}];
  return (
    <Stack role="group" aria-label={`Limits of ${name}`} gap="xs">
      <Group gap="xs">
        <Text size="sm" fw={550} flex="1 1 6rem" miw={0}>
          {name}
        </Text>
        <ActionButton size="xs" variant="default" loading={test.isPending} onClick={() => test.mutate()}>
          List its tools
        </ActionButton>
        <IconButton label={`Remove the limits of ${name}`} icon={IconX} onClick={onRemove} />
      </Group>
      <ProblemNotice error={test.error} />
      {test.data?.ok === false && <Input.Error>{test.data.message}</Input.Error>}
      <ToolPicker tools={test.data?.ok ? test.data.tools : undefined} value={layer} above={above} onChange={onChange} />
      {error && <Input.Error>{error}</Input.Error>}
    </Stack>
  );
}
