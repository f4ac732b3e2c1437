import { Divider, Select } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { allPages } from "@/api/client";
import { fieldError } from "@/api/problem";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/ProblemNotice";
import { ServerFields } from "@/components/server/ServerFields";
import { useForm } from "@/hooks/useForm";
import { useWarnings } from "@/hooks/useWarnings";
import { draftOf, specOf } from "@/lib/serverSpec";
import { trialWarnings } from "@/lib/trial";
import { applyEdits, type Edit } from "../editor/check";
import { useEditor } from "../editor/useEditor";
import { blankPackage } from "../packages/blankPackage";

type Spec = Schema<"ServerSpec">;

interface Props {
  manifest: Schema<"Manifest">;
  /** The template to edit. Without it, one is added. */
  template?: Spec;
  onClose: () => void;
}

/** Tries a template out in a package of its own, where whatever the API says is about it alone. */
const tryOut = (edit: Omit<Edit, "op">) => applyEdits(blankPackage("trial", ""), [{ op: "setTemplate", ...edit }]);

export function TemplateDialog({ manifest, template, onClose }: Props) {
  const editor = useEditor();
  const same = (one: string, other?: string) => one.toLowerCase() === other?.toLowerCase();
  const form = useForm({
    initial: draftOf(template ?? { name: "" }),
    async save(values) {
      const spec = specOf(values);
      if (same(spec.name, template?.name)) return editor.submit({ op: "setTemplate", template: spec });
      // The edit would replace the entry of that name.
      if (
        [...manifest.requirements, ...manifest.templates.map(({ name }) => name)].some((name) => same(name, spec.name))
      ) {
        throw fieldError("name", `the package already has a requirement or a template named ${spec.name}`);
      }
      const old: Edit[] = template ? [{ op: "removeMcp", ref: template.name }] : [];
      return editor.submit({ op: "setTemplate", template: spec }, ...old);
    },
    onSaved: onClose,
  });
  const warning = useWarnings(form.values, (draft) => trialWarnings(draft, warningsOf), form.dirty || !!template);
  return (
    <FormDialog
      title={template ? `Edit ${template.name}` : "Add template"}
      size={680}
      submitLabel={template ? "Apply" : "Add"}
      form={form}
      onClose={onClose}
    >
      {!template && <Prefill onFilled={(filled) => form.set(draftOf(filled))} />}
      <ServerFields form={form} home={{ scope: "package" }} warning={warning} />
    </FormDialog>
  );
}

/** The API names a warning's place in the file, such as mcps[0].headers.X-Key. The form knows a row by its position. */
async function warningsOf(template: Spec) {
  const { warnings } = await tryOut({ template });
  const rows = (["headers", "env"] as const).flatMap((list) =>
    (template[list] ?? []).map(({ name }, index) => ({ path: `${list}.${name}`, field: `${list}[${index}].value` })),
  );
  return {
    warnings: warnings.map((warning) => {
      const path = warning.field.replace("mcps[0].", "");
      const field = rows.find((row) => `${path}.`.startsWith(`${row.path}.`))?.field ?? path;
      return { ...warning, field, message: warning.message.replace(/^\S+:\d+:\d+: /, "") };
    }),
  };
}

function Prefill({ onFilled }: { onFilled: (template: Spec) => void }) {
  const platform = serversIn({ scope: "platform" });
  const servers = useQuery({ queryKey: [...platform.key, "all"], queryFn: () => allPages(platform.page) });
  const prefill = useMutation({
    mutationFn: (fromPlatformServer: string) => tryOut({ fromPlatformServer }),
    onSuccess: ({ manifest }) => manifest?.templates.forEach(onFilled),
    meta: { refresh: false },
  });
  return (
    <>
      <Select
        label="Prefill from a platform server"
        description="Each literal becomes a host reference, so that the package carries none of your values."
        placeholder="Optional"
        searchable
        limit={50}
        nothingFoundMessage="No such platform server"
        data={servers.data?.map(({ name }) => name)}
        onChange={(name) => name && prefill.mutate(name)}
      />
      <ProblemNotice error={prefill.error ?? servers.error} />
      <Divider />
    </>
  );
}
