import { Group, Stack, Text } from "@mantine/core";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { FormProblem } from "@/components/FormProblem";
import { LeaveGuard } from "@/components/LeaveGuard";
import { Section } from "@/components/Section";
import { ToolPicker } from "@/components/tools/ToolPicker";
import { useForm } from "@/hooks/useForm";
import { draftOf, specOf } from "@/lib/serverSpec";

interface Props {
  server: Schema<"Server">;
  tools?: Schema<"Tool">[];
  denied?: string;
}

export function ToolsSection({ server, tools, denied }: Props) {
  const form = useForm({
    initial: draftOf(server),
    revision: server.revision,
    save: (draft, headers) => serversIn(server).replace(server.name, specOf(draft), headers),
  });
  const direct = server.delivery === "direct";
  if (direct && !tools) return null;
  const unenforceable = `Only the gateway can enforce an allow-list, and this server ${server.transport === "stdio" ? "runs in the task. Host it to give it one" : "is delivered directly"}.`;
  const hint = tools ? "" : " Test the connection to list them.";
  return (
    <Section
      title="Tools"
      description={
        direct
          ? unenforceable
          : `Tick the tools that agents may call. A pinned tool is held back if its definition changes.${hint}`
      }
    >
      <Stack gap="sm">
        <ToolPicker tools={tools} value={form.values} denied={direct ? unenforceable : denied} onChange={form.set} />
        <FormProblem form={form} />
        {form.dirty && <LeaveGuard />}
        {(form.dirty || form.saved) && (
          <Group gap="xs">
            <ActionButton loading={form.saving} onClick={form.submit}>
              Save allow-list
            </ActionButton>
            <Text role="status" size="sm" c="dimmed">
              {form.saved ? "Saved. It applies to new tasks." : "Not saved yet."}
            </Text>
          </Group>
        )}
      </Stack>
    </Section>
  );
}
