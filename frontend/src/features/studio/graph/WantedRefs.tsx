import type { Schema } from "@/api/types";
import { RefsFields } from "@/components/RefPicker";
import { ReadinessList, usePlace, useReadiness } from "../editor/readiness";
import { useEditor } from "../editor/useEditor";

interface Props {
  manifest: Schema<"Manifest">;
  /** Whose refs they are: a flow's, or with a node that node's. */
  owner: { flow: string; node?: string };
  value: Schema<"Refs">;
  onChange: (refs: Schema<"Refs">) => void;
}

/** The refs of a node or a flow, and how each would fare in the chosen project. */
export function WantedRefs({ manifest: { requirements, templates }, owner, value, onChange }: Props) {
  const { project, environment } = usePlace();
  const { denied, errorIn } = useEditor();
  const { entryOf } = useReadiness();
  const own = [...requirements, ...templates.map(({ name }) => name)];
  const { required = [], additional = [] } = value;
  return (
    <>
      <RefsFields
        project={project}
        environment={environment}
        packageRefs={own.map((ref) => ({ ref, readiness: entryOf(ref)?.class }))}
        disabled={!!denied}
        error={(field) => errorIn(owner, field)}
        value={value}
        onChange={onChange}
      />
      <ReadinessList refs={[...required, ...additional]} />
    </>
  );
}
