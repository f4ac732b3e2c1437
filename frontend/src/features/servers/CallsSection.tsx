import { SegmentedControl, SimpleGrid, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Section";
import { useSearchParam } from "@/hooks/useSearchParam";
import { duration } from "@/lib/format";
import { BarChart } from "./BarChart";
import { everyBucket, totals } from "./callStats";

const periods = [
  { value: "24", label: "24 hours" },
  { value: "168", label: "7 days" },
  { value: "720", label: "30 days" },
];

export function CallsSection({ server }: { server: Schema<"Server"> }) {
  const [hours = "24", setHours] = useSearchParam("hours");
  const servers = serversIn(server);
  const stats = useQuery({
    queryKey: [...servers.key, server.name, "calls", hours],
    queryFn: () => servers.callStats(server.name, Number(hours)),
  });
  return (
    <Section
      title="Tool calls"
      actions={<SegmentedControl aria-label="Period" size="xs" data={periods} value={hours} onChange={setHours} />}
    >
      <Loaded query={stats}>{(data) => <Charts buckets={everyBucket(data, Number(hours), Date.now())} />}</Loaded>
    </Section>
  );
}

function Charts({ buckets }: { buckets: Schema<"CallBucket">[] }) {
  const { calls, errors, meanDurationMs } = totals(buckets);
  if (calls === 0) {
    return (
      <Text size="sm" c="dimmed">
        No agent called a tool through the gateway in this period.
      </Text>
    );
  }
  const whole = (amount: number) => amount.toLocaleString("en");
  const bars = (measure: "calls" | "errors" | "meanDurationMs") =>
    buckets.map((bucket) => ({ time: bucket.time, value: bucket[measure] }));
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="xl">
      <BarChart label="Calls" tone="good" total={calls} bars={bars("calls")} format={whole} />
      <BarChart label="Errors" tone="bad" total={errors} bars={bars("errors")} format={whole} />
      <BarChart
        label="Mean latency"
        tone="info"
        total={meanDurationMs}
        bars={bars("meanDurationMs")}
        format={duration}
      />
    </SimpleGrid>
  );
}
