import { Checkbox, Text } from "@mantine/core";
import { ifMatch } from "@/api/client";
import { removePersonal, savePersonal } from "@/api/personal";
import type { SecretPlace } from "@/api/secrets";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { FormDialog } from "@/components/FormDialog";
import { PersonalFields } from "@/components/secret/PersonalFields";
import { WarningNotices } from "@/components/WarningNotices";
import { useForm } from "@/hooks/useForm";
import { originsForAllProjects, servedForAllProjects } from "./allProjects";

export function PersonalDialog({
  place,
  secret,
  onClose,
}: {
  place: SecretPlace;
  secret: Schema<"Secret">;
  onClose: () => void;
}) {
  const { name, personal, forAllProjects } = secret;
  const path = { ...place, name };
  const served = servedForAllProjects(secret);
  const reach = (everywhere: boolean) => ({
    everywhere,
    destinations: everywhere ? originsForAllProjects(secret) : (personal ?? secret).destinations,
  });
  const form = useForm({
    initial: { value: "", ...reach(served && !personal) },
    revision: personal?.revision,
    async save({ value, destinations, everywhere }, headers) {
      const body = { value: value || undefined, destinations };
      if (!everywhere) return savePersonal(path, body, headers);
      await savePersonal({ name }, body, ifMatch(forAllProjects?.revision));
      // It would come first.
      if (personal) await removePersonal(path, headers);
    },
    onSaved: onClose,
  });
  const { everywhere } = form.values;
  const replaces = [forAllProjects && "the one that you have for them", personal && "your value for this one"].filter(
    Boolean,
  );
  const confirmRemoval = (close: () => void) => (
    <ConfirmDialog
      title="Remove your value?"
      confirmLabel="Remove"
      check={() => removePersonal(path, ifMatch(personal?.revision), true)}
      action={() => removePersonal(path, ifMatch(personal?.revision))}
      onDone={onClose}
      onClose={close}
    >
      {served
        ? "Your new tasks will use your value for all projects."
        : secret.hasValue
          ? "Your new tasks will use the shared value."
          : "There is no shared value, so your new tasks will go without."}
    </ConfirmDialog>
  );
  const remove = personal && (
    <ActionButton variant="default" dialog={confirmRemoval}>
      Remove my value
    </ActionButton>
  );
  return (
    <FormDialog title={`My value of ${name}`} form={form} onClose={onClose} aside={remove}>
      <Text size="sm" c="dimmed">
        It replaces the shared value in your own tasks and tests.
      </Text>
      <WarningNotices warnings={secret.warnings} />
      <PersonalFields
        form={form}
        isSet={!!(everywhere ? forAllProjects : personal)}
        everywhere={everywhere}
        uses={secret.usedBy}
        file={secret.type === "file"}
      />
      <Checkbox
        label="For all projects"
        description={`It then serves every secret named ${name}, for remote servers behind the gateway.${replaces.length > 0 ? ` It replaces ${replaces.join(", and ")}.` : ""}`}
        checked={everywhere}
        onChange={(event) => form.set(reach(event.currentTarget.checked))}
      />
    </FormDialog>
  );
}
