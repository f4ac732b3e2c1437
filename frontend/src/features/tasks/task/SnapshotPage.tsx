import { Grid } from "@mantine/core";
import { Facts } from "@/components/Facts";
import { Mono } from "@/components/Mono";
import { PageLink } from "@/components/PageLink";
import { Panel, Section } from "@/components/Section";
import { Time } from "@/components/Time";
import { shortDigest } from "@/lib/format";
import { agentLabels } from "@/lib/labels";
import { paths } from "@/lib/paths";
import { SnapshotView } from "../SnapshotView";
import { statusLabel } from "../status";
import { useTask } from "./TaskFrame";

/** Where it does not fit on a line, it breaks between its parts. */
function Email({ address }: { address: string }) {
  return address.split(/(?=[@.])/).flatMap((part, at, parts) => [<wbr key={parts.slice(0, at).join("")} />, part]);
}

export function SnapshotPage() {
  const task = useTask();
  const { snapshot, project, environment, finishedAt, leaseExpiresAt } = task;
  const { required = [], additional = [] } = snapshot.requested;
  return (
    <Grid gap="xl">
      <Grid.Col span={{ base: 12, lg: 7 }}>
        <SnapshotView snapshot={snapshot} user={task.user} statuses={task.serverStatus} />
      </Grid.Col>
      <Grid.Col span={{ base: 12, lg: 5 }}>
        <Section plain title="Details">
          <Panel p="md" style={{ overflowWrap: "anywhere" }}>
            <Facts
              facts={{
                Environment: (
                  <PageLink to={paths.environment(project, environment)}>
                    {project} / {environment}
                  </PageLink>
                ),
                Agent: agentLabels[task.agent],
                Flow: snapshot.flow,
                Profile: snapshot.profile,
                "Asked for": [...required, ...additional].join(", "),
                Host: snapshot.onOtherHost && "Another host",
                User: <Email address={task.user} />,
                "Launched by": task.launchedBy !== task.user && <Email address={task.launchedBy} />,
                Launched: <Time value={task.createdAt} />,
                [finishedAt ? statusLabel(task.status) : "Expires"]: <Time value={finishedAt ?? task.expiresAt} />,
                [task.status === "lapsed" ? "Lease lapsed" : "Lease lapses"]: !finishedAt && leaseExpiresAt && (
                  <Time value={leaseExpiresAt} />
                ),
                Snapshot: <Mono>{shortDigest(snapshot.digest)}</Mono>,
                ID: <Mono>{task.id}</Mono>,
              }}
            />
          </Panel>
        </Section>
      </Grid.Col>
    </Grid>
  );
}
