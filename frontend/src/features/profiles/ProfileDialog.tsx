import { Select, TextInput } from "@mantine/core";
import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { RefsFields } from "@/components/RefPicker";
import { useForm } from "@/hooks/useForm";
import { agentOptions } from "@/lib/labels";

export function ProfileDialog({ profile, onClose }: { profile?: Schema<"Profile">; onClose: () => void }) {
  const { name = "", description, agent = "claude", required, additional } = profile ?? {};
  const form = useForm({
    initial: { name, description, agent, required, additional },
    revision: profile?.revision,
    save: (body, headers) =>
      profile
        ? client.PUT("/agent-profiles/{name}", { params: { path: { name } }, body, headers })
        : client.POST("/agent-profiles", { body }),
    onSaved: onClose,
  });
  return (
    <FormDialog title={profile ? `Edit ${name}` : "Add agent profile"} form={form} onClose={onClose}>
      {!profile && <TextInput label="Name" placeholder="reviewer" data-autofocus {...form.text("name")} />}
      <TextInput label="Description" placeholder="Optional" data-autofocus {...form.text("description")} />
      <Select
        label="Agent family"
        data={agentOptions}
        value={form.values.agent}
        error={form.error("agent")}
        onChange={(chosen) => form.set({ agent: chosen as Schema<"Agent"> })}
      />
      <RefsFields value={form.values} error={form.error} onChange={form.set} />
    </FormDialog>
  );
}
