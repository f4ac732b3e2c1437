import { Group, Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { ProblemNotice } from "@/components/ProblemNotice";
import { tally, useVerdicts } from "@/components/tools/useVerdicts";
import { firstFew, revealHidden } from "@/lib/format";
import type { Layer } from "@/lib/toolRules";

const mostNamed = 24;

/** Which of the tools that a test found agents get. */
export function TestedTools({ tools, layers }: { tools: Schema<"Tool">[]; layers: Layer[] }) {
  const { all, error } = useVerdicts(layers, tools);
  if (!all) return <ProblemNotice error={error} />;
  const named = (allowed: boolean) =>
    all.filter((verdict) => verdict.allowed === allowed).map(({ name }) => revealHidden(name));
  const [allowed, withheld] = [[...new Set(named(true))], named(false)];
  return (
    <Stack gap={6}>
      <Text size="sm" fw={550}>
        {tally(all)}
      </Text>
      <Group gap={6} role="group" aria-label="Tools that agents get">
        {allowed.slice(0, mostNamed).map((name) => (
          <Badge key={name}>{name}</Badge>
        ))}
        {allowed.length > mostNamed && "…"}
      </Group>
      {withheld.length > 0 && (
        <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
          Withheld: {firstFew(withheld, mostNamed)}
        </Text>
      )}
    </Stack>
  );
}
