import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { Notice } from "@/components/Notice";
import { Time } from "@/components/Time";

type Health = Schema<"Health">;

const sources: Record<Health["source"], string> = { task: "in a task", test: "in a connection test" };

export function HealthBadge({ health }: { health?: Health }) {
  return health && <Badge tone="warn">Failing</Badge>;
}

/** Why, where and when a server last failed. */
export function HealthSummary({ health }: { health: Health }) {
  return (
    <>
      Failed {sources[health.source]} <Time value={health.failedAt} />: {health.reason}
    </>
  );
}

/** A failure's message, which may quote several lines of a command's output. */
export function FailureText({ children }: { children: ReactNode }) {
  return (
    <Text inherit style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
      {children}
    </Text>
  );
}

interface NoticeProps {
  name: string;
  health?: Health;
  /** For a page that shows the last test's diagnosis itself. */
  besideTest?: boolean;
}

export function HealthNotice({ name, health, besideTest }: NoticeProps) {
  if (!health) return null;
  return (
    <Notice tone="warn" title={`${name} is failing`}>
      {!(besideTest && health.source === "test") && <FailureText>{health.message}</FailureText>}
      <Text inherit c="dimmed">
        <HealthSummary health={health} />. This stops no launch, and its next success clears it.
      </Text>
    </Notice>
  );
}

/** The failing servers of a launch or its preview. */
export function HealthWarnings({ warnings }: { warnings?: Schema<"HealthWarning">[] }) {
  if (!warnings?.length) return null;
  return (
    <Stack gap="xs">
      {warnings.map((warning) => (
        <HealthNotice key={warning.ref} name={warning.ref} health={warning} />
      ))}
    </Stack>
  );
}
