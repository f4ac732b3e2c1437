import type { Schema } from "@/api/types";
import { RefsFields } from "@/components/RefPicker";
import { ReadinessList, usePlace } from "../editor/readiness";
import { useEditor } from "../editor/useEditor";

interface Props {
  manifest: Schema<"Manifest">;
  value: Schema<"Refs">;
  onChange: (refs: Schema<"Refs">) => void;
}

/** The refs of a node or a flow, and how each would fare in the chosen project. */
export function WantedRefs({ manifest: { requirements, templates }, value, onChange }: Props) {
  const { project, environment } = usePlace();
  const { required = [], additional = [] } = value;
  return (
    <>
      <RefsFields
        project={project}
        environment={environment}
        packageRefs={[...requirements, ...templates.map(({ name }) => name)]}
        disabled={!!useEditor().denied}
        value={value}
        onChange={onChange}
      />
      <ReadinessList refs={[...required, ...additional]} templates={templates} />
    </>
  );
}
