import { Stack } from "@mantine/core";
import type { usePreview } from "@/api/launchPreview";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Omissions } from "@/components/Omissions";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Section } from "@/components/Section";
import { HealthWarnings } from "@/components/server/Health";
import { Verdict } from "@/components/Verdict";
import { agentLabels } from "@/lib/labels";
import { SnapshotView } from "../SnapshotView";

interface Props {
  preview: ReturnType<typeof usePreview>;
  /** For whom the launch is, if one is named. */
  user?: string;
  denied?: string;
}

export function LaunchPreview({ preview, user, denied }: Props) {
  if (denied) return <Notice title="There is nothing to preview">{denied}</Notice>;
  if (preview.error) return <ProblemNotice error={preview.error} />;
  return (
    <Loaded query={preview}>
      {(judged) => (
        <Stack component="section" aria-label="Preview" aria-busy={preview.isPlaceholderData} gap="xl">
          <Verdict preview={judged} agent={agentLabels[judged.snapshot.agent]} />
          {!judged.ok && (
            <Section plain title="Required, and unavailable">
              <Omissions items={judged.unresolved} snapshot={judged.snapshot} user={user} />
            </Section>
          )}
          <HealthWarnings warnings={judged.warnings} />
          <SnapshotView snapshot={judged.snapshot} user={user} />
        </Stack>
      )}
    </Loaded>
  );
}
