import { TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { allPages, client } from "@/api/client";
import { fieldError, problemOf } from "@/api/problem";
import { FormDialog } from "@/components/FormDialog";
import { useForm } from "@/hooks/useForm";
import { sameName } from "@/lib/names";
import { paths } from "@/lib/paths";
import { useDrafts } from "../drafts";
import { applyEdits } from "../editor/check";
import { blankPackage } from "./blankPackage";

/** The API places a bad name or description in package.yaml, which the user has yet to see. */
function blameField(error: unknown): never {
  const [, field, message] = problemOf(error)?.errors?.[0]?.message.match(/^(name|description): (.*)/) ?? [];
  throw field && message ? fieldError(field, message) : error;
}

export function NewPackageDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const drafts = useDrafts();
  const form = useForm({
    initial: { name: "", description: "", flow: "main" },
    async save(values) {
      const name = values.name.trim();
      const { files } = await applyEdits(blankPackage(name, values.description.trim()), [
        { op: "addFlow", flow: values.flow.trim() },
      ]).catch(blameField);
      // Publishing under a name that is taken would add a version to that package.
      const similar = await allPages((query) => client.GET("/packages", { params: { query: { ...query, q: name } } }));
      const taken = [...drafts.names, ...similar.map((other) => other.name)].find((other) => sameName(other, name));
      if (taken) throw fieldError("name", `there is already a package or a draft named ${taken}`);
      drafts.set(name, { files });
      await navigate(paths.package(name));
    },
  });
  return (
    <FormDialog title="New package" size={460} submitLabel="Start editing" form={form} onClose={onClose}>
      <TextInput label="Name" placeholder="review" spellCheck={false} data-autofocus {...form.text("name")} />
      <TextInput label="Description" placeholder="Optional" {...form.text("description")} />
      <TextInput
        label="First flow"
        description="Nobody else sees the package until you publish it."
        spellCheck={false}
        {...form.text("flow")}
      />
    </FormDialog>
  );
}
