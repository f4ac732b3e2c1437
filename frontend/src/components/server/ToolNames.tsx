import { Group, Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { firstFew, revealHidden } from "@/lib/format";

const maxNamed = 24;

/** The first of the tools that a test found, with those that agents do not get set apart. */
export function ToolNames({ tools = [] }: { tools?: Pick<Schema<"Tool">, "name" | "withheld">[] }) {
  if (tools.length === 0) return null;
  const given = tools.filter((tool) => !tool.withheld);
  const withheld = tools.filter((tool) => tool.withheld).map(({ name }) => revealHidden(name));
  return (
    <Stack gap={6}>
      <Group gap={6} role="group" aria-label="Tools that the rules allow">
        {given.slice(0, maxNamed).map((tool) => (
          <Badge key={tool.name}>{revealHidden(tool.name)}</Badge>
        ))}
        {given.length > maxNamed && "…"}
      </Group>
      {withheld.length > 0 && (
        <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
          Withheld: {firstFew(withheld, maxNamed)}
        </Text>
      )}
    </Stack>
  );
}
