import { Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Reasons } from "@/components/Reasons";
import { useShowMore } from "@/hooks/useShowMore";

interface Props {
  items: Schema<"Omission">[];
  snapshot: Schema<"Snapshot">;
  /** Whose task it is, if that need not be the viewer. */
  user?: string;
}

/** Refs that a task does not get, each with its reasons and the way to their remedies. */
export function Omissions({ items, snapshot, user }: Props) {
  const { project, environment, agent } = snapshot;
  const [shown, showMore] = useShowMore(items, 20);
  return (
    <Stack gap="sm">
      {shown.map(({ ref, reasons }) => (
        <Stack key={ref} gap={4} role="group" aria-label={ref}>
          <Text size="sm" fw={550}>
            {ref}
          </Text>
          <Reasons reasons={reasons} context={{ project, environment, agent, ref, user }} />
        </Stack>
      ))}
      {showMore}
    </Stack>
  );
}
