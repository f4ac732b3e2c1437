import { Stack, Text } from "@mantine/core";
import { IconEqual } from "@tabler/icons-react";
import { api } from "@/api/client";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { ChangeDiff } from "@/components/ChangeDiff";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Reasons } from "@/components/Reasons";
import { Panel, Section } from "@/components/Section";
import { useTask } from "./TaskFrame";
import { worded } from "./wording";

const kinds = {
  added: <Badge tone="good">A new task would get it</Badge>,
  removed: <Badge tone="bad">A new task would not get it</Badge>,
  changed: <Badge tone="warn">Changed</Badge>,
};

function Differences(item: Pick<Schema<"RefChange">, "secret" | "changes">) {
  const { rotation, rest } = worded(item);
  return (
    <>
      {rotation && <Text size="sm">{rotation}</Text>}
      <ChangeDiff changes={rest} />
    </>
  );
}

export function ChangesPage() {
  const { id, project, environment, agent, user } = useTask();
  return (
    <Loaded query={api.useQuery("get", "/tasks/{id}/changes", { params: { path: { id } } })}>
      {({ ok, message, items }) =>
        ok && items.length === 0 ? (
          <Panel>
            <EmptyState icon={IconEqual} title="Nothing has changed">
              The same launch today would give the same servers and secret versions.
            </EmptyState>
          </Panel>
        ) : (
          <Stack>
            <Notice
              tone={ok ? "neutral" : "warn"}
              title={ok ? "The same launch would differ today" : "The same launch would be refused today"}
            >
              {message} None of this reaches this task, which keeps its snapshot.
            </Notice>
            {items.map(({ ref, kind, secret, changes, reasons }) => (
              <Section key={`${secret}/${ref}`} title={secret ? `Secret ${ref}` : ref} actions={kinds[kind]}>
                {changes.length + reasons.length > 0 && (
                  <Stack gap="xs">
                    <Differences secret={secret} changes={changes} />
                    {reasons.length > 0 && (
                      <Reasons reasons={reasons} context={{ project, environment, agent, ref, user }} />
                    )}
                  </Stack>
                )}
              </Section>
            ))}
          </Stack>
        )
      }
    </Loaded>
  );
}
