import { Checkbox, Group, Input, SimpleGrid, TagsInput, TextInput, type TextInputProps } from "@mantine/core";
import { useProjects } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Disclosure } from "@/components/Disclosure";
import { ToolPicker } from "@/components/tools/ToolPicker";
import { agentOptions } from "@/lib/labels";
import { isFilled } from "@/lib/serverSpec";
import { hasRules } from "@/lib/toolRules";
import { RemoteDelivery } from "./DeliveryFields";
import { FieldWarning } from "./FieldWarning";
import { TlsFields } from "./TlsFields";
import { BearerField, type FieldsProps, FolderField } from "./TransportFields";

interface Props extends FieldsProps {
  scope: Schema<"Scope">;
  direct: boolean;
}

/** What few servers need. A field that does not apply is shown while it is filled, so that it can be emptied. */
export function MoreFields({ form, secrets, warning, scope, direct }: Props) {
  const { values, set, error } = form;
  // Any other server has a page, on which its tools are chosen after a test.
  const choosesTools = scope === "package" && (!direct || hasRules(values));
  const remote = values.transport !== "stdio";
  const shown = {
    // The catalog asks for these at once: it serves every agent, and has no secrets to offer.
    agents: scope !== "platform",
    bearerTokenEnv: remote && !!secrets,
    cwd: !remote,
    startupTimeoutSeconds: true,
    toolTimeoutSeconds: true,
    tools: choosesTools,
    deniedTools: !direct || isFilled(values.deniedTools),
    projects: scope === "platform" || isFilled(values.projects),
    tls: remote && (!direct || isFilled(values.tls) || !!values.tls?.key),
  };
  const fields = (Object.keys(shown) as (keyof typeof shown)[]).filter((field) => shown[field]);
  const topics = [
    shown.agents && "agents",
    remote ? "delivery" : "working folder",
    "timeouts",
    choosesTools ? "tool rules" : shown.deniedTools && "denied tools",
    shown.projects && "projects",
    shown.tls && "TLS",
  ];
  return (
    <Disclosure
      summary={`More: ${topics.filter(Boolean).join(", ")}`}
      filled={(remote && direct) || fields.some((field) => isFilled(values[field]))}
      invalid={(remote && form.invalid("delivery")) || fields.some(form.invalid)}
    >
      {shown.agents && <AgentsField form={form} />}
      {remote && <RemoteDelivery form={form} />}
      {shown.bearerTokenEnv && <BearerField form={form} warning={warning} />}
      {shown.cwd && <FolderField form={form} warning={warning} />}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <SecondsInput form={form} field="startupTimeoutSeconds" label="Startup timeout in seconds" placeholder="30" />
        <SecondsInput
          form={form}
          field="toolTimeoutSeconds"
          label="Tool timeout in seconds"
          placeholder="The agent's own"
        />
      </SimpleGrid>
      <FieldWarning>{warning("toolTimeoutSeconds")}</FieldWarning>
      {choosesTools && (
        <Input.Wrapper label="Tool rules" labelElement="div" error={error("tools") ?? error("deniedTools")}>
          <ToolPicker value={values} onChange={set} />
        </Input.Wrapper>
      )}
      {shown.deniedTools && !choosesTools && (
        <TagsInput
          label="Denied tools"
          description="Agents never get these, whatever the allow-list says. A name may end in *."
          placeholder="Type a name and press Enter"
          isDuplicate={(name, names) => names.includes(name)}
          value={values.deniedTools ?? []}
          error={error("deniedTools")}
          onChange={(deniedTools) => set({ deniedTools })}
        />
      )}
      {shown.projects && <ProjectsInput form={form} />}
      <FieldWarning>{warning("projects")}</FieldWarning>
      {shown.tls && (
        <TlsFields
          value={values.tls}
          secrets={secrets}
          error={error}
          warning={warning}
          onChange={(tls) => set({ tls })}
        />
      )}
    </Disclosure>
  );
}

export function AgentsField({ form }: Pick<Props, "form">) {
  return (
    <Checkbox.Group
      label="Agent families"
      description="With none ticked, every family may use it."
      value={form.values.agents ?? []}
      error={form.error("agents")}
      onChange={(agents) => form.set({ agents: agents as Schema<"Agent">[] })}
    >
      <Group my={6}>
        {agentOptions.map((option) => (
          <Checkbox key={option.value} {...option} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}

interface SecondsProps extends Pick<TextInputProps, "label" | "placeholder">, Pick<Props, "form"> {
  field: "startupTimeoutSeconds" | "toolTimeoutSeconds";
}

function SecondsInput({ form, field, ...input }: SecondsProps) {
  return (
    <TextInput
      {...input}
      inputMode="numeric"
      value={form.values[field] || ""}
      error={form.error(field)}
      onChange={({ currentTarget: { value } }) =>
        /^\d{0,6}$/.test(value) && form.set({ [field]: Number(value) || undefined })
      }
    />
  );
}

/** Names can be typed, since whoever manages the catalog need not see every project. */
function ProjectsInput({ form }: Pick<Props, "form">) {
  const known = useProjects().data?.map(({ name }) => name);
  return (
    <TagsInput
      label="Offered to"
      description="The only projects that may use it. With none listed, every project may."
      placeholder="Choose or type a project"
      data={known}
      limit={50}
      value={form.values.projects ?? []}
      error={form.error("projects")}
      onChange={(projects) => form.set({ projects })}
    />
  );
}
