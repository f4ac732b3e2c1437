import { TagsInput, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { useUserEmails } from "@/hooks/useUserEmails";

export function TeamDialog({ team, onClose }: { team?: Schema<"Team">; onClose: () => void }) {
  const { name = "", description, members = [], groups = [], groupMembers = [] } = team ?? {};
  const [search, setSearch] = useState("");
  const form = useForm({
    initial: { name, description, members, groups },
    revision: team?.revision,
    save: (body, headers) =>
      team
        ? client.PUT("/teams/{name}", { params: { path: { name } }, body, headers })
        : client.POST("/teams", { body }),
    onSaved: onClose,
  });
  return (
    <FormDialog title={team ? `Edit ${name}` : "Add team"} form={form} onClose={onClose}>
      {!team && <TextInput label="Name" placeholder="payments" data-autofocus {...form.text("name")} />}
      <TextInput label="Description" placeholder="Optional" data-autofocus {...form.text("description")} />
      <TagsInput
        label="Members"
        placeholder="Pick or paste emails"
        splitChars={[",", " ", ";", "\n"]}
        data={useUserEmails(search)}
        searchValue={search}
        onSearchChange={setSearch}
        value={form.values.members}
        error={form.error("members")}
        onChange={(emails) => form.set({ members: emails })}
      />
      <TagsInput
        label="Groups"
        description="Groups of your identity provider. Membership follows it at each sign-in, and every 15 minutes if it gave a refresh token."
        placeholder="Type a group and press Enter"
        // A group may be a directory name, which has commas in it.
        splitChars={["\n"]}
        value={form.values.groups}
        error={form.error("groups")}
        onChange={(names) => form.set({ groups: names })}
      />
      {groupMembers.length > 0 && (
        <Text size="sm" c="dimmed">
          Members through a group: {groupMembers.join(", ")}
        </Text>
      )}
    </FormDialog>
  );
}
