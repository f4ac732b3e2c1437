import { Group, Text } from "@mantine/core";
import { Badge } from "@/components/Badge";

/** A list of short names in a table cell, cut off when it is long. */
export function Names({ names = [], most = 4, none = "None" }: { names?: string[]; most?: number; none?: string }) {
  const others = names.length - most;
  return (
    <Group gap={4}>
      {names.slice(0, most).map((name) => (
        <Badge key={name}>{name}</Badge>
      ))}
      <Text span size="xs" c="dimmed">
        {names.length === 0 && none}
        {others > 0 && `and ${others.toLocaleString("en")} more`}
      </Text>
    </Group>
  );
}
