import { Group, Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { FormProblem } from "@/components/FormProblem";
import { LeaveGuard } from "@/components/LeaveGuard";
import { Section } from "@/components/Section";
import { ToolPicker } from "@/components/tools/ToolPicker";
import type { Form } from "@/hooks/useForm";

interface Props {
  server: Schema<"Server">;
  form: Form<Schema<"ServerSpec">>;
  tools?: Schema<"Tool">[];
  denied?: string;
}

export function ToolsSection({ server, form, tools, denied }: Props) {
  const direct = server.delivery === "direct";
  if (direct && !tools) return null;
  const unenforceable = `Only the gateway can enforce an allow-list, and this server ${server.transport === "stdio" ? "runs in the task. Host it to give it one" : "is delivered directly"}.`;
  const bindingRules = server.readiness?.bindingRules;
  const narrowing = bindingRules
    ? "The rules of its binding count here too."
    : "A binding or a launch can narrow them further.";
  const hint = tools ? narrowing : "Test the connection to list them.";
  return (
    <Section
      title="Tools"
      description={
        direct
          ? unenforceable
          : `Tick the tools that agents may call. A pinned tool is held back if its definition changes. ${hint}`
      }
    >
      <Stack gap="sm">
        <ToolPicker
          tools={tools}
          value={form.values}
          above={bindingRules && [bindingRules]}
          denied={direct ? unenforceable : denied}
          onChange={form.set}
        />
        <FormProblem form={form} />
        {form.dirty && <LeaveGuard />}
        {(form.dirty || form.saved) && (
          <Group gap="xs">
            <ActionButton loading={form.saving} onClick={form.submit}>
              Save tool rules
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
