import { Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { ProblemNotice } from "@/components/ProblemNotice";
import { tally, useVerdicts } from "@/components/tools/useVerdicts";
import type { Layer } from "@/lib/toolRules";
import { ToolNames } from "./ToolNames";

/** Which of the tools that a test found agents get. It asks anew, since a change may be accepted beside it. */
export function TestedTools({ tools, layers }: { tools: Schema<"Tool">[]; layers: Layer[] }) {
  const { all, error } = useVerdicts(layers, tools);
  if (!all) return <ProblemNotice error={error} />;
  return (
    <Stack gap={6}>
      <Text size="sm" fw={550}>
        {tally(all)}
      </Text>
      <ToolNames tools={all.map(({ name, reason }) => ({ name, withheld: reason }))} />
    </Stack>
  );
}
