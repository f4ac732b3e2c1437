import { Stack } from "@mantine/core";
import type { Schema } from "@/api/types";
import { RefPicker } from "@/components/RefPicker";
import { Section } from "@/components/Section";
import type { Edit } from "../editor/check";
import { PlaceSelects, ReadinessList, usePlace } from "../editor/readiness";
import { useEditor } from "../editor/useEditor";
import { WithManifest } from "../editor/WithManifest";
import { Templates } from "./Templates";

export function McpsPage() {
  return (
    <WithManifest>
      {(manifest) => (
        <Stack gap="xl">
          <Templates manifest={manifest} />
          <Requirements manifest={manifest} />
        </Stack>
      )}
    </WithManifest>
  );
}

function Requirements({ manifest: { requirements } }: { manifest: Schema<"Manifest"> }) {
  const { edit, denied, errorIn } = useEditor();
  const { project, environment } = usePlace();
  const each = (op: Edit["op"], refs: string[], except: string[]) =>
    refs.filter((ref) => !except.includes(ref)).map((ref): Edit => ({ op, ref }));
  return (
    <Section
      title="Requirements"
      description="Every flow of the package needs these. Each project decides which server answers."
      actions={<PlaceSelects />}
    >
      <Stack maw={560}>
        <RefPicker
          label="Required MCPs"
          project={project}
          environment={environment}
          disabled={!!denied}
          error={errorIn({}, "ref")}
          value={requirements}
          onChange={(refs) =>
            edit(...each("removeMcp", requirements, refs), ...each("addRequirement", refs, requirements))
          }
        />
        <ReadinessList refs={requirements} />
      </Stack>
    </Section>
  );
}
