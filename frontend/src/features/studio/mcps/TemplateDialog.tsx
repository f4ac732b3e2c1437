import { Divider, Select } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { allPages } from "@/api/client";
import { fieldError } from "@/api/problem";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { ServerFields } from "@/components/server/ServerFields";
import { useForm } from "@/hooks/useForm";
import { useWarnings } from "@/hooks/useWarnings";
import { count } from "@/lib/format";
import { sameName } from "@/lib/names";
import { unfinishedRows } from "@/lib/rows";
import { draftOf, specOf } from "@/lib/serverSpec";
import { applyEdits, type Edit } from "../editor/check";
import { useEditor } from "../editor/useEditor";
import { blankPackage } from "../packages/blankPackage";
import { Warnings } from "../Warnings";

type Spec = Schema<"ServerSpec">;

interface Props {
  manifest: Schema<"Manifest">;
  /** The template to edit. Without it, one is added. */
  template?: Spec;
  onClose: () => void;
}

const home = { scope: "package" } as const;

export function TemplateDialog({ manifest, template, onClose }: Props) {
  const editor = useEditor();
  const form = useForm({
    initial: draftOf(template ?? { name: "" }),
    async save(values) {
      const spec = specOf(values);
      if (sameName(spec.name, template?.name)) return editor.submit({ op: "setTemplate", template: spec });
      // The edit would replace the entry of that name.
      if (
        [...manifest.requirements, ...manifest.templates.map(({ name }) => name)].some((name) =>
          sameName(name, spec.name),
        )
      ) {
        throw fieldError("name", `the package already has a requirement or a template named ${spec.name}`);
      }
      const old: Edit[] = template ? [{ op: "removeMcp", ref: template.name }] : [];
      return editor.submit({ op: "setTemplate", template: spec }, ...old);
    },
    onSaved: onClose,
  });
  const { warning } = useWarnings(
    form.values,
    (draft) => serversIn(home).warnings(specOf(draft, unfinishedRows)),
    form.dirty || !!template,
  );

  function startFrom(filled: Spec) {
    form.reset();
    // What the template has and the server lacks must go too.
    const cleared = Object.fromEntries(Object.keys(template ?? {}).map((key) => [key, undefined]));
    form.set({ ...cleared, ...draftOf({ ...filled, name: template?.name ?? filled.name }) });
  }

  return (
    <FormDialog
      title={template ? `Edit ${template.name}` : "Add template"}
      size={680}
      submitLabel={template ? "Apply" : "Add"}
      form={form}
      onClose={onClose}
    >
      <Prefill onFilled={startFrom} />
      <ServerFields form={form} home={home} warning={warning} />
    </FormDialog>
  );
}

function Prefill({ onFilled }: { onFilled: (template: Spec) => void }) {
  const platform = serversIn({ scope: "platform" });
  const servers = useQuery({ queryKey: [...platform.key, "all"], queryFn: () => allPages(platform.page) });
  const prefill = useMutation({
    // In a package of its own, the template is the only one that comes back.
    mutationFn: (fromPlatformServer: string) =>
      applyEdits(blankPackage("prefill", ""), [{ op: "setTemplate", fromPlatformServer }]),
    onSuccess: ({ manifest }) => manifest?.templates.forEach(onFilled),
    meta: { refresh: false },
  });
  const pins = prefill.data?.manifest?.templates[0]?.tools?.filter(({ digest }) => digest) ?? [];
  return (
    <>
      <Select
        label="Prefill from a platform server"
        description="It fills the whole form. Each literal becomes a host reference, so that the package carries none of your values."
        placeholder="Optional"
        searchable
        limit={50}
        nothingFoundMessage="No such platform server"
        data={servers.data?.map(({ name }) => name)}
        onOptionSubmit={(name) => prefill.mutate(name)}
      />
      <ProblemNotice error={prefill.error ?? servers.error} />
      <Warnings warnings={prefill.data?.warnings.filter(({ code }) => code === "left_out") ?? []} />
      {pins.length > 0 && (
        <Notice role="status">It copied {count(pins.length, "pin")}, which you can untick under More.</Notice>
      )}
      <Divider />
    </>
  );
}
