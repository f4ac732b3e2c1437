import { TextInput } from "@mantine/core";
import { absent } from "@/api/client";
import { type PersonalPath, savePersonal } from "@/api/personal";
import { fieldError, hasStatus } from "@/api/problem";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { PlaceFields } from "@/components/PlaceFields";
import { PersonalFields } from "@/components/secret/PersonalFields";
import { useForm } from "@/hooks/useForm";
import { placeLabel } from "@/lib/labels";

export function reachOf(value: PersonalPath): string {
  return value.project ? placeLabel(value) : "all projects";
}

/** Adds one of the user's own values, or replaces it or its destinations. */
export function ValueDialog({ value: current, onClose }: { value?: Schema<"PersonalValue">; onClose: () => void }) {
  const { name = "", project, environment, destinations = [] } = current ?? {};
  const form = useForm({
    initial: { name, project, environment, destinations, value: "" },
    revision: current?.revision ?? absent,
    async save({ value, destinations, ...typed }, headers) {
      const path = { ...typed, name: typed.name.trim() };
      if (!path.name) throw fieldError("name", "give the name of the secret");
      if (path.project && !path.environment) throw fieldError("environment", "choose one, or choose All projects");
      // A new value for one environment starts with its secret's destinations.
      const chosen = current || destinations.length > 0 ? destinations : undefined;
      await savePersonal(path, { value: value || undefined, destinations: chosen }, headers).catch((error) => {
        throw !current && hasStatus(error, 412)
          ? fieldError("name", "you have that value already; edit it instead")
          : error;
      });
    },
    onSaved: onClose,
  });
  const title = current ? `My ${name} for ${reachOf(current)}` : "Add a personal value";
  return (
    <FormDialog title={title} size={560} form={form} onClose={onClose}>
      {!current && (
        <>
          <TextInput
            label="Secret"
            description="Its name in the environments."
            placeholder="github_token"
            data-autofocus
            {...form.text("name")}
          />
          <PlaceFields value={form.values} anywhere="All projects" error={form.error} onChange={form.set} />
        </>
      )}
      <PersonalFields form={form} isSet={!!current} everywhere={!form.values.project} file={!!form.values.project} />
    </FormDialog>
  );
}
