import { Group, Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import type { RefContext } from "@/lib/remedies";
import { ClassBadge } from "./Badge";
import { RemedyButton } from "./Reasons";

/** A ledger entry in a table cell: its class, and each reason with the way to its remedy. */
export function RefStatus({ entry, ...place }: { entry: Schema<"LedgerEntry"> } & Omit<RefContext, "ref" | "server">) {
  return (
    <Stack gap={6} align="flex-start">
      <ClassBadge value={entry.class} />
      {entry.reasons.map((reason) => (
        <Group key={reason.code + reason.message} gap="xs" w="100%" justify="space-between">
          <Text size="xs" c="dimmed" flex="1 1 10rem" lineClamp={3} style={{ overflowWrap: "anywhere" }}>
            {reason.message}
          </Text>
          <RemedyButton reason={reason} context={{ ...place, ref: entry.ref, server: entry.server }} />
        </Group>
      ))}
    </Stack>
  );
}
