import { Autocomplete, Select, SimpleGrid, TextInput } from "@mantine/core";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { useEditor } from "../editor/useEditor";
import { addTransition, freeOutcomes } from "./transitions";

interface Props {
  flow: Schema<"Flow">;
  /** The node that the new one follows, unless the user chooses another. */
  after?: Schema<"Node">;
  onAdded: (id: string) => void;
  onClose: () => void;
}

export function AddNodeDialog({ flow, after = flow.nodes.at(-1), onAdded, onClose }: Props) {
  const editor = useEditor();
  const form = useForm({
    initial: {
      node: "",
      type: after?.type ?? "ai_coding",
      source: after?.id ?? "",
      outcome: freeOutcomes(flow, after?.id)[0] ?? "",
    },
    async save({ source, ...values }) {
      const node = values.node.trim();
      const link = source ? [addTransition(flow, source, values.outcome.trim(), node)] : [];
      await editor.submit({ op: "addNode", flow: flow.id, node, type: values.type.trim() }, ...link);
      return node;
    },
    onSaved(id) {
      onClose();
      onAdded(id);
    },
  });
  const { source, outcome } = form.values;
  return (
    <FormDialog title="Add node" size={480} submitLabel="Add" form={form} onClose={onClose}>
      <SimpleGrid type="container" cols={{ base: 1, "22rem": 2 }}>
        <TextInput label="Node ID" placeholder="review" spellCheck={false} data-autofocus {...form.text("node")} />
        <TextInput label="Type" spellCheck={false} {...form.text("type")} />
        {flow.nodes.length > 0 && (
          <Select
            label="After"
            searchable
            limit={50}
            data={[{ value: "", label: "Not connected" }, ...flow.nodes.map(({ id }) => id)]}
            value={source}
            onChange={(id) => form.set({ source: id ?? "", outcome: freeOutcomes(flow, id ?? "")[0] ?? "" })}
          />
        )}
        {source && (
          <Autocomplete
            label="On outcome"
            limit={8}
            data={freeOutcomes(flow, source)}
            value={outcome}
            onChange={(typed) => form.set({ outcome: typed })}
          />
        )}
      </SimpleGrid>
    </FormDialog>
  );
}
