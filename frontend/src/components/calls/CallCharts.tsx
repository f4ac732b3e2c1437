import { Box, Grid, Skeleton, Text } from "@mantine/core";
import { lazy, Suspense } from "react";
import { useNavigate } from "react-router";
import { duration, whole } from "@/lib/format";
import { errorOutcomes, type Mark, type Measure, type Series } from "./series";

// The library is larger than any page, so none waits for it.
const TimeChart = lazy(async () => ({ default: (await import("./TimeChart")).TimeChart }));

const charts = [
  { label: "Calls", measure: "calls", format: whole, span: 12, height: 210 },
  { label: "Errors", measure: "errors", format: whole, span: 6, height: 170, outcome: errorOutcomes },
  { label: "Mean latency", measure: "meanDurationMs", format: duration, span: 6, height: 170 },
] as const;

interface Props {
  total: Record<Measure, number>;
  series: Series[];
  bucketSeconds: number;
  /** The page that lists a mark's calls. */
  pathOf: (mark: Mark) => string;
}

/** Calls, errors and latency over time. */
export function CallCharts({ total, series, bucketSeconds, pathOf }: Props) {
  const navigate = useNavigate();
  return (
    <Grid gap="xl">
      {charts.map(({ label, span, ...chart }) => {
        const sum = chart.format(total[chart.measure]);
        const only = "outcome" in chart ? { outcome: chart.outcome } : {};
        return (
          <Grid.Col key={label} span={{ base: 12, md: span }} miw={0}>
            <Box component="figure" m={0} aria-label={label}>
              <Text size="xs" c="dimmed">
                {label}
              </Text>
              <Text fz={22} fw={600} mb={4}>
                {sum}
              </Text>
              <Suspense fallback={<Skeleton h={chart.height} aria-busy />}>
                <TimeChart
                  {...chart}
                  label={`${label} over time: ${sum}`}
                  series={series}
                  bucketSeconds={bucketSeconds}
                  onOpen={(mark) => navigate(pathOf({ ...mark, ...only }))}
                />
              </Suspense>
            </Box>
          </Grid.Col>
        );
      })}
    </Grid>
  );
}
