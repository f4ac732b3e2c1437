import { TextInput } from "@mantine/core";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useEditor } from "../editor/useEditor";

export function AddFlowDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const [, open] = useSearchParam("flow");
  const form = useForm({
    initial: { flow: "" },
    save: ({ flow }) => editor.submit({ op: "addFlow", flow: flow.trim() }).then(() => flow.trim()),
    onSaved(flow) {
      onClose();
      open(flow);
    },
  });
  return (
    <FormDialog title="Add flow" size={440} submitLabel="Add" form={form} onClose={onClose}>
      <TextInput
        label="Flow ID"
        description={`A launch names it as ${editor.name}/ID.`}
        placeholder="pr"
        spellCheck={false}
        data-autofocus
        {...form.text("flow")}
      />
    </FormDialog>
  );
}
