import { Button, Group, Input, SegmentedControl, SimpleGrid, Switch, TextInput } from "@mantine/core";
import { useRef } from "react";
import type { Home, Schema } from "@/api/types";
import { Notice } from "@/components/Notice";
import type { Form } from "@/hooks/useForm";
import { count } from "@/lib/format";
import { isDirect, leftBehind, type TransportField } from "@/lib/serverSpec";
import { StdioDelivery } from "./DeliveryFields";
import { type FieldNotes, FieldWarning } from "./FieldWarning";
import { AgentsField, MoreFields } from "./MoreFields";
import { OAuthFields } from "./OAuthFields";
import { type FieldsProps, RemoteFields, StdioFields } from "./TransportFields";

const transports = [
  { value: "http", label: "http" },
  { value: "sse", label: "sse (legacy)" },
  { value: "stdio", label: "stdio" },
];

const fieldNames: Record<TransportField, string> = {
  command: "command",
  args: "arguments",
  cwd: "working folder",
  env: "environment variables",
  url: "URL",
  headers: "headers",
  bearerTokenEnv: "bearer token",
  tls: "TLS certificates",
  oauth: "OAuth settings",
};

interface Props {
  /** Its values come from `draftOf`, and go to the API through `specOf`. */
  form: Form<Schema<"ServerSpec">>;
  home: Home;
  warning?: FieldNotes;
  /** Whether stdio can be chosen. An environment's own server is always remote. */
  offersCommand?: boolean;
  /** The name that an empty field stands for. */
  suggestedName?: string;
  focus?: FieldsProps["focus"];
}

/**
 * A command and a URL each keep their own delivery across a switch.
 * Were a command's carried over, it would put the URL's credentials in the task.
 */
function useTransportSwitch({ values, set }: Props["form"]) {
  const deliveries = useRef<Partial<Record<"command" | "url", Schema<"Delivery">>>>({});
  const kindOf = (transport?: Schema<"Transport">) => (transport === "stdio" ? "command" : "url");
  return (transport: Schema<"Transport">) => {
    if (kindOf(transport) === kindOf(values.transport)) return set({ transport });
    deliveries.current[kindOf(values.transport)] = values.delivery;
    set({ transport, delivery: deliveries.current[kindOf(transport)] });
  };
}

/** The fields of a server of any scope. */
export function ServerFields({
  form,
  home,
  warning = () => undefined,
  offersCommand = home.scope !== "environment",
  suggestedName,
  focus = "name",
}: Props) {
  const { values, set, error } = form;
  const secrets = home.project ? { project: home.project, environment: home.environment } : undefined;
  const remote = values.transport !== "stdio";
  const direct = isDirect(values);
  const switchTransport = useTransportSwitch(form);
  const Fields = remote ? RemoteFields : StdioFields;
  const dropped = leftBehind(values).map((field) => fieldNames[field]);
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput
          label="Server Name"
          description="Letters, numbers, - and _."
          placeholder={suggestedName || "github"}
          data-autofocus={focus === "name" || undefined}
          {...form.text("name")}
        />
        <TextInput label="Description" placeholder="Optional" {...form.text("description")} />
      </SimpleGrid>
      <Group justify="space-between" align="flex-end">
        <Input.Wrapper label="Transport" labelElement="div" error={error("transport")}>
          <SegmentedControl
            aria-label="Transport"
            display="flex"
            w={220}
            data={transports.filter(({ value }) => value !== "stdio" || offersCommand)}
            value={values.transport}
            onChange={(transport) => switchTransport(transport as Schema<"Transport">)}
          />
        </Input.Wrapper>
        <Switch
          label="Enabled"
          mb={8}
          checked={values.enabled ?? true}
          onChange={(event) => set({ enabled: event.currentTarget.checked })}
        />
      </Group>
      <FieldWarning>{warning("transport")}</FieldWarning>
      {dropped.length > 0 && (
        <Notice role="status">
          Saved as {values.transport}, it loses its {new Intl.ListFormat("en").format(dropped)}. Until then you can
          switch back.
        </Notice>
      )}
      {!remote && home.scope === "environment" && (
        <Notice>A command is saved as a server of the project, and this environment then asks for it.</Notice>
      )}
      {!remote && <StdioDelivery form={form} warning={warning} />}
      <Fields form={form} secrets={secrets} warning={warning} focus={focus} />
      {remote && (!direct || values.oauth) && (
        <OAuthFields form={form} secrets={secrets} warning={warning} focus={focus} />
      )}
      {home.scope === "platform" && <AgentsField form={form} />}
      <MoreFields form={form} secrets={secrets} warning={warning} scope={home.scope} direct={direct} />
      {direct && !!values.tools?.length && (
        <Notice
          tone="warn"
          action={
            <Button size="xs" variant="default" onClick={() => set({ tools: [] })}>
              Allow every tool
            </Button>
          }
        >
          Only the gateway can enforce this server's allow-list of {count(values.tools.length, "tool")}.
        </Notice>
      )}
    </>
  );
}
