import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { RefsFields } from "@/components/RefPicker";
import { useEnvironmentForm } from "../useEnvironmentForm";

export function RefsDialog({ environment, onClose }: { environment: Schema<"Environment">; onClose: () => void }) {
  const form = useEnvironmentForm(environment, onClose);
  return (
    <FormDialog title="Shared servers" form={form} onClose={onClose}>
      <RefsFields
        project={environment.project}
        environment={environment.name}
        value={form.values}
        error={form.error}
        onChange={form.set}
      />
    </FormDialog>
  );
}
