import { SegmentedControl, Select, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "@/api/client";
import { serversIn, useImpact } from "@/api/servers";
import type { Schema } from "@/api/types";
import { CallCharts } from "@/components/calls/CallCharts";
import { localMoment } from "@/components/calls/intervals";
import { seriesColors } from "@/components/calls/series";
import { Loaded } from "@/components/Loaded";
import { LinkButton } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { useMayOpen } from "@/hooks/usePageAccess";
import { useSearchParam } from "@/hooks/useSearchParam";
import { count } from "@/lib/format";
import { paths } from "@/lib/paths";

const periods = [
  { value: "24", label: "24 hours", period: "24h" },
  { value: "168", label: "7 days", period: "7d" },
  { value: "720", label: "30 days", period: "30d" },
];

/** Each count names its start, since the two are rounded to buckets of different sizes. */
function moment(time = ""): string {
  return localMoment.format(new Date(time));
}

export function CallsSection({ server }: { server: Schema<"Server"> }) {
  const [hours = "24", setHours] = useSearchParam("hours");
  const servers = serversIn(server);
  const everyones = useQuery({
    queryKey: [...servers.key, server.name, "calls", hours],
    queryFn: () => servers.callStats(server.name, Number(hours)),
  });
  // The log knows a server by its ref.
  const refs = [...new Set(useImpact(server).data?.uses.map(({ ref }) => ref))];
  const [ref = refs[0] ?? server.name, setRef] = useSearchParam("ref");
  const filter = { project: server.project, environment: server.environment, server: ref };
  const period = periods.find(({ value }) => value === hours)?.period;
  const activity = paths.activity({ ...filter, period, by: "tool" });
  const seesCalls = useMayOpen(activity);
  return (
    <Section
      title="Tool calls"
      actions={
        <>
          {seesCalls && refs.length > 1 && (
            <Select aria-label="Ref" size="xs" w={140} data={refs} value={ref} onChange={setRef} />
          )}
          <SegmentedControl aria-label="Period" size="xs" data={periods} value={hours} onChange={setHours} />
          {seesCalls && (
            <LinkButton to={activity} size="xs">
              See its activity
            </LinkButton>
          )}
        </>
      }
    >
      <Loaded query={everyones}>
        {({ calls, errors, buckets }) => (
          <Stack gap="sm">
            <Text size="sm" c="dimmed">
              {calls > 0
                ? `Everyone's tasks together made ${count(calls, "call")} since ${moment(buckets[0]?.time)}, with ${count(errors, "error")}.`
                : "No agent called a tool through the gateway in this period."}
            </Text>
            {calls > 0 && seesCalls && <VisibleCalls filter={filter} hours={Number(hours)} />}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

/** Charts just the calls that its marks lead to. */
function VisibleCalls({ filter, hours }: { filter: Record<string, string | undefined>; hours: number }) {
  const activity = useQuery({
    queryKey: ["server-activity", filter, hours],
    queryFn() {
      const since = new Date(Date.now() - hours * 3_600_000).toISOString();
      return bodyOf(client.GET("/activity", { params: { query: { ...filter, since } } }));
    },
  });
  return (
    <Loaded query={activity}>
      {({ total, bucketSeconds, since }) => (
        <>
          <Text size="sm">
            The tasks that you may see made {count(total.calls, "call")} to the ref {filter.server} since{" "}
            {moment(since)}.
          </Text>
          {total.calls > 0 && (
            <CallCharts
              total={total}
              series={[{ label: filter.server ?? "", color: seriesColors[0], buckets: total.buckets }]}
              bucketSeconds={bucketSeconds}
              pathOf={(mark) => paths.calls({ ...filter, ...mark })}
            />
          )}
        </>
      )}
    </Loaded>
  );
}
