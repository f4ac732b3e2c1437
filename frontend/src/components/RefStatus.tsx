import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schema } from "@/api/types";
import type { RefContext } from "@/lib/remedies";
import { ClassBadge } from "./Badge";
import { RemedyButton } from "./Reasons";
import { HealthBadge, HealthSummary } from "./server/Health";

/** A ledger entry in a table cell: its class, and each reason with the way to its remedy. */
export function RefStatus({ entry, ...place }: { entry: Schema<"LedgerEntry"> } & Omit<RefContext, "ref" | "server">) {
  const { connection, health } = entry;
  const reasons: Schema<"Reason">[] =
    connection?.status === "needs_scope"
      ? [
          ...entry.reasons,
          { code: "sign_in_required", subject: connection.account, message: connection.message ?? "", remedy: "" },
        ]
      : entry.reasons;
  const badge = <ClassBadge value={entry.class} />;
  if (reasons.length === 0 && health) {
    return (
      <Stack gap={3}>
        <Group gap={6}>
          {badge}
          <HealthBadge health={health} />
        </Group>
        <Text size="xs" c="dimmed">
          <HealthSummary health={health} />
        </Text>
      </Stack>
    );
  }
  if (reasons.length === 0) return badge;
  return <ReasonLines reasons={reasons} context={{ ...place, ref: entry.ref, server: entry.server }} badge={badge} />;
}

interface LinesProps {
  reasons: Schema<"Reason">[];
  context: RefContext;
  /** Shown over the first. */
  badge?: ReactNode;
}

export function ReasonLines({ reasons, context, badge }: LinesProps) {
  return (
    <Stack gap={6}>
      {reasons.map((reason, index) => (
        <Group key={reason.code + reason.message} gap="xs">
          <Stack gap={3} align="flex-start" flex="1 1 10rem" miw={0}>
            {index === 0 && badge}
            <Text size="xs" c="dimmed" lineClamp={3}>
              {reason.message}
            </Text>
          </Stack>
          <RemedyButton reason={reason} context={context} />
        </Group>
      ))}
    </Stack>
  );
}
