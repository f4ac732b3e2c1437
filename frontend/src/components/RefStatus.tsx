import { Group, Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import type { RefContext } from "@/lib/remedies";
import { ClassBadge } from "./Badge";
import { RemedyButton } from "./Reasons";

/** A ledger entry in a table cell: its class, and each reason with the way to its remedy. */
export function RefStatus({ entry, ...place }: { entry: Schema<"LedgerEntry"> } & Omit<RefContext, "ref" | "server">) {
  if (entry.reasons.length === 0) return <ClassBadge value={entry.class} />;
  return (
    <Stack gap={6}>
      {entry.reasons.map((reason, index) => (
        <Group key={reason.code + reason.message} gap="xs">
          <Stack gap={3} align="flex-start" flex="1 1 10rem">
            {index === 0 && <ClassBadge value={entry.class} />}
            <Text size="xs" c="dimmed" lineClamp={3} style={{ overflowWrap: "anywhere" }}>
              {reason.message}
            </Text>
          </Stack>
          <RemedyButton reason={reason} context={{ ...place, ref: entry.ref, server: entry.server }} />
        </Group>
      ))}
    </Stack>
  );
}
