import { SegmentedControl, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { bodyOf, client, refuseUnknown } from "@/api/client";
import type { Schema } from "@/api/types";
import { CallCharts } from "@/components/calls/CallCharts";
import { type Mark, restColor, seriesColors } from "@/components/calls/series";
import { Loaded } from "@/components/Loaded";
import { Panel, Section } from "@/components/Section";
import { useSearchParam } from "@/hooks/useSearchParam";
import { revealName } from "@/lib/format";
import { paths } from "@/lib/paths";
import { NoCalls } from "./NoCalls";
import { SeriesTable } from "./SeriesTable";
import { type CallSearch, queryOf, useCallSearch } from "./search";

const dimensions: Record<Schema<"Dimension">, string> = { server: "Server", tool: "Tool", user: "User" };

export function ChartsPage() {
  const search = useCallSearch();
  const [by = "server", setBy] = useSearchParam<Schema<"Dimension">>("by");
  const activity = useQuery({
    queryKey: ["activity", search, by],
    queryFn: () => bodyOf(refuseUnknown(client.GET("/activity", { params: { query: { ...queryOf(search), by } } }))),
    placeholderData: keepPreviousData,
  });
  return (
    <div aria-busy={activity.isPlaceholderData}>
      <Loaded query={activity}>
        {(data) =>
          data.total.calls === 0 ? (
            <Panel>
              <NoCalls />
            </Panel>
          ) : (
            <Charts activity={data} search={search} onGroup={setBy} />
          )
        }
      </Loaded>
    </div>
  );
}

interface Props {
  activity: Schema<"Activity">;
  search: CallSearch;
  onGroup: (by: string) => void;
}

function Charts({ activity, search, onGroup }: Props) {
  const { by, total, rest, bucketSeconds, since, until } = activity;
  const series = activity.series.map((one, index) => ({
    ...one,
    label: revealName(one.name || "(no name)"),
    color: seriesColors[index] ?? restColor,
  }));
  if (rest) series.push({ ...rest, label: "All others", color: restColor });
  // The bounds are the chart's own, so that the list has just the calls that were counted.
  const pathOf = ({ name, outcome, ...bounds }: Partial<Mark>) =>
    paths.calls({
      ...search,
      period: undefined,
      since,
      until,
      ...bounds,
      [by]: name ?? search[by],
      outcome: outcome ? narrowed(outcome, search.outcome) : search.outcome,
    });
  return (
    <Stack gap="sm">
      <Section
        title={`By ${by}`}
        description="Choose a bar or a dot to see its calls."
        actions={
          <SegmentedControl
            aria-label="Group by"
            size="xs"
            data={Object.entries(dimensions).map(([value, label]) => ({ value, label }))}
            value={by}
            onChange={onGroup}
          />
        }
      >
        <CallCharts total={total} series={series} bucketSeconds={bucketSeconds} pathOf={pathOf} />
      </Section>
      <SeriesTable title={dimensions[by]} series={series} pathOf={pathOf} />
    </Stack>
  );
}

/** Those of some outcomes that the filter also keeps. With none in common, the mark was empty. */
function narrowed(outcomes: string, filter: string | undefined): string {
  const kept = filter?.split(",").filter((outcome) => outcomes.split(",").includes(outcome));
  return kept?.join(",") || outcomes;
}
