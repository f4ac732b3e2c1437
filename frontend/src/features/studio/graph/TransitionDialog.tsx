import { Autocomplete, Select } from "@mantine/core";
import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { useEditor } from "../editor/useEditor";
import { addTransition, freeOutcomes } from "./transitions";

interface Props {
  flow: Schema<"Flow">;
  source: string;
  target?: string;
  onClose: () => void;
}

export function TransitionDialog({ flow, source, target = "", onClose }: Props) {
  const editor = useEditor();
  const outcomes = freeOutcomes(flow, source);
  const form = useForm({
    initial: { outcome: outcomes[0] ?? "", target },
    async save(values) {
      if (!values.target) throw fieldError("target", "choose a node");
      await editor.submit(addTransition(flow, source, values.outcome.trim(), values.target));
    },
    onSaved: onClose,
  });
  return (
    <FormDialog title={`Add a transition from ${source}`} size={440} submitLabel="Add" form={form} onClose={onClose}>
      <Autocomplete
        label="On outcome"
        limit={8}
        data={outcomes}
        value={form.values.outcome}
        onChange={(outcome) => form.set({ outcome })}
      />
      <Select
        label="Go to"
        placeholder="Choose a node"
        error={form.error("target")}
        searchable
        limit={50}
        data={flow.nodes.map(({ id }) => id)}
        value={form.values.target || null}
        onChange={(id) => form.set({ target: id ?? "" })}
      />
    </FormDialog>
  );
}
