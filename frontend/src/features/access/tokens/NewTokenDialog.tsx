import { NumberInput, SimpleGrid, Switch, TextInput } from "@mantine/core";
import { useState } from "react";
import { bodyOf, client } from "@/api/client";
import type { Schema } from "@/api/types";
import { CopyBlock } from "@/components/CopyBlock";
import { FormDialog } from "@/components/FormDialog";
import { Section } from "@/components/Section";
import { ShownOnceDialog } from "@/components/ShownOnceDialog";
import { useForm } from "@/hooks/useForm";
import { shellWord } from "@/lib/format";
import { PermissionPicker } from "../PermissionPicker";

/** Creates a token for the signed-in user or, given its ID, for a service user. */
export function NewTokenDialog({ serviceUser, onClose }: { serviceUser?: string; onClose: () => void }) {
  const [token, setToken] = useState<string>();
  const form = useForm<Schema<"TokenSpec">, Schema<"Token">>({
    initial: { name: "" },
    save: (body) =>
      bodyOf(
        serviceUser
          ? client.POST("/users/{id}/tokens", { params: { path: { id: serviceUser } }, body })
          : client.POST("/tokens", { body }),
      ),
    onSaved: (created) => setToken(created.token),
  });
  if (token) {
    const exports = `export LOADOUT_URL=${shellWord(window.location.origin)}\nexport LOADOUT_TOKEN=${shellWord(token)}`;
    return (
      <ShownOnceDialog title="Token created" token={token} onClose={onClose}>
        <Section
          plain
          title="Use it"
          description="The loadout command reads these. Other programs send the token as a bearer token."
        >
          <CopyBlock label="the variables">{exports}</CopyBlock>
        </Section>
      </ShownOnceDialog>
    );
  }
  const { permissions, expiresInDays } = form.values;
  return (
    <FormDialog title="Create token" size={680} submitLabel="Create" form={form} onClose={onClose}>
      <SimpleGrid cols={2}>
        <TextInput label="Name" placeholder="What it is for" data-autofocus {...form.text("name")} />
        <NumberInput
          label="Expires in days"
          placeholder="90"
          min={1}
          hideControls
          allowDecimal={false}
          allowNegative={false}
          value={expiresInDays ?? ""}
          error={form.error("expiresInDays")}
          onChange={(days) => form.set({ expiresInDays: Number(days) || undefined })}
        />
      </SimpleGrid>
      <Switch
        label="Narrow it to some permissions"
        checked={!!permissions}
        onChange={(event) => form.set({ permissions: event.currentTarget.checked ? [] : undefined })}
      />
      {permissions && (
        <PermissionPicker
          value={permissions}
          error={form.error("permissions")}
          onChange={(ticked) => form.set({ permissions: ticked })}
        />
      )}
    </FormDialog>
  );
}
