import { Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Badge, type Tone } from "@/components/Badge";
import { Notice } from "@/components/Notice";
import { FailureText } from "@/components/server/Health";

const looks: Record<Schema<"ServerState">, { label: string; tone: Tone }> = {
  unused: { label: "Unused", tone: "neutral" },
  connected: { label: "Connected", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
};

export function ServerStateBadge({ status }: { status?: Schema<"ServerStatus"> }) {
  if (!status) return null;
  const { label, tone } = looks[status.state];
  return (
    <Badge dot tone={tone}>
      {label}
    </Badge>
  );
}

/** Marks a task that a required server has failed. */
export function FailedServersBadge({ task: { failedServers: refs = [] } }: { task: Schema<"Task"> }) {
  if (refs.length === 0) return null;
  return <Badge tone="bad">{refs.length === 1 ? refs[0] : `${refs.length} servers`} failed</Badge>;
}

/** Why each of a task's servers has failed. Those that wait for a sign-in have a section of their own. */
export function ServerFailures({ task }: { task: Schema<"Task"> }) {
  const failures = task.serverStatus?.filter(
    ({ ref, state }) => state === "failed" && !task.waiting?.some((waiting) => waiting.ref === ref),
  );
  if (!failures?.length) return null;
  return (
    <Stack gap="xs" mb="xl">
      {failures.map(({ ref, reason, message }) => {
        const required = task.failedServers?.includes(ref);
        return (
          <Notice
            key={ref}
            tone={required ? "bad" : "warn"}
            title={`The ${required ? "required " : ""}server ${ref} failed`}
          >
            <FailureText>{message}</FailureText>
            <Text inherit c="dimmed">
              Reason: {reason}
            </Text>
          </Notice>
        );
      })}
    </Stack>
  );
}
