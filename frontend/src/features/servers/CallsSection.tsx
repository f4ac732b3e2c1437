import { Button, SegmentedControl, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { serversIn, useImpact } from "@/api/servers";
import type { Schema } from "@/api/types";
import { CallCharts } from "@/components/calls/CallCharts";
import { seriesColors } from "@/components/calls/series";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Section";
import { useSearchParam } from "@/hooks/useSearchParam";
import { paths } from "@/lib/paths";
import { totals } from "./callStats";

const periods = [
  { value: "24", label: "24 hours", period: "24h" },
  { value: "168", label: "7 days", period: "7d" },
  { value: "720", label: "30 days", period: "30d" },
];

export function CallsSection({ server }: { server: Schema<"Server"> }) {
  const [hours = "24", setHours] = useSearchParam("hours");
  const servers = serversIn(server);
  const stats = useQuery({
    queryKey: [...servers.key, server.name, "calls", hours],
    queryFn: () => servers.callStats(server.name, Number(hours)),
  });
  // The log knows a server by its ref. One with several leads to the calls of all servers.
  const refs = new Set(useImpact(server).data?.uses.map(({ ref }) => ref));
  const [ref = server.name] = refs;
  const filter = { project: server.project, environment: server.environment, server: refs.size > 1 ? undefined : ref };
  const period = periods.find(({ value }) => value === hours)?.period;
  return (
    <Section
      title="Tool calls"
      description="Everyone's are counted. A mark leads to those of the tasks that you may see."
      actions={
        <>
          <SegmentedControl aria-label="Period" size="xs" data={periods} value={hours} onChange={setHours} />
          <Button
            component={Link}
            to={paths.activity({ ...filter, period, by: filter.server && "tool" })}
            size="xs"
            variant="default"
          >
            See its activity
          </Button>
        </>
      }
    >
      <Loaded query={stats}>
        {({ buckets, bucketSeconds }) =>
          buckets.some(({ calls }) => calls > 0) ? (
            <CallCharts
              total={totals(buckets)}
              series={[{ label: server.name, color: seriesColors[0], buckets }]}
              bucketSeconds={bucketSeconds}
              pathOf={(mark) => paths.calls({ ...filter, ...mark })}
            />
          ) : (
            <Text size="sm" c="dimmed">
              No agent called a tool through the gateway in this period.
            </Text>
          )
        }
      </Loaded>
    </Section>
  );
}
