import { Stack } from "@mantine/core";
import { memo } from "react";
import type { Schema } from "@/api/types";
import { Facts } from "@/components/Facts";
import { Omissions } from "@/components/Omissions";
import { Panel, Section } from "@/components/Section";
import { Nodes } from "./Nodes";
import { pinLabel, SnapshotServers } from "./SnapshotServers";

interface Props {
  snapshot: Schema<"Snapshot">;
  user?: string;
  /** How the task has fared with its servers. A preview has none. */
  statuses?: Schema<"ServerStatus">[];
}

/** What a task gets, or would get, and what it does not. Typing in the launch form does not draw it again. */
export const SnapshotView = memo(function SnapshotView({ snapshot, user, statuses }: Props) {
  const { withheld, secrets, withheldSecrets } = snapshot;
  return (
    <Stack gap="xl">
      <Section plain title="MCP servers">
        <SnapshotServers snapshot={snapshot} statuses={statuses} />
      </Section>
      {withheld.length > 0 && (
        <Section plain title="Withheld" description="Additional MCPs that the task goes without.">
          <Omissions items={withheld} snapshot={snapshot} user={user} />
        </Section>
      )}
      {secrets.length > 0 && (
        <Section plain title="Secrets given as variables" description="The task can read these itself.">
          <Panel p="md">
            <Facts facts={Object.fromEntries(secrets.map((secret) => [secret.exposeAs, pinLabel(secret)]))} />
          </Panel>
        </Section>
      )}
      {withheldSecrets.length > 0 && (
        <Section plain title="Withheld secrets" description="Variables that the task goes without.">
          <Omissions items={withheldSecrets} snapshot={snapshot} />
        </Section>
      )}
      {Object.keys(snapshot.nodes).length > 0 && <Nodes snapshot={snapshot} />}
    </Stack>
  );
});
