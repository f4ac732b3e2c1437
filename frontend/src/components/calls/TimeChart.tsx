import { textScale } from "@/lib/textScale";
import "@mantine/charts/styles.css";
import { BarChart, ChartTooltip, LineChart } from "@mantine/charts";
import { type KeyboardEvent, type Ref, type SyntheticEvent, useImperativeHandle, useRef } from "react";
import { type DotItemDotProps, type MouseHandlerDataParam, useActiveTooltipLabel } from "recharts";
import { intervals } from "./intervals";
import type { Mark, Measure, Series } from "./series";
import classes from "./TimeChart.module.css";

interface Props {
  /** Names the chart for those who do not see it. */
  label: string;
  measure: Measure;
  series: Series[];
  bucketSeconds: number;
  height: number;
  format: (value: number) => string;
  onOpen: (mark: Mark) => void;
}

/** One measure over time: counts as stacked bars, and latency as lines, since means do not add up. */
export function TimeChart({ label, measure, series, bucketSeconds, height, format, onOpen }: Props) {
  const isLatency = measure === "meanDurationMs";
  const starts = series[0]?.buckets.map(({ time }) => time) ?? [];
  const { bounds, tick, title } = intervals(bucketSeconds, starts.length);
  // Recharts reads a key as a path, so a name with a dot in it cannot be one.
  const keyed = series.map(({ label, color }, index) => ({ name: `s${index}`, label, color }));
  const nameOf = (key: string) => series[keyed.findIndex(({ name }) => name === key)]?.name;
  const data = starts.map((start, at) => {
    const values = series.map(({ buckets }, index) => {
      const bucket = buckets[at];
      return [`s${index}`, bucket?.[isLatency ? "calls" : measure] ? bucket[measure] : null];
    });
    return { start, ...Object.fromEntries(values) };
  });

  const active = useRef<string>(undefined);
  const openInterval = (start: unknown) => typeof start === "string" && onOpen(bounds(start));
  function openMark(start: string, key: string, event: SyntheticEvent) {
    event.stopPropagation();
    onOpen({ ...bounds(start), name: nameOf(key) });
  }
  const chartProps = {
    title: label,
    desc: "The left and right arrows choose a time, and Enter opens its calls.",
    // A key that waits for the next frame is lost to the one after it.
    throttledEvents: ["mousemove" as const, "touchmove" as const],
    margin: { top: 8 * textScale(), right: 8 },
    onClick: ({ activeLabel }: MouseHandlerDataParam) => openInterval(activeLabel),
  };
  const scale = textScale();
  const tickLook = { fontSize: 12 * scale, fill: "currentColor" };
  const shared = {
    className: classes.chart,
    h: height,
    data,
    dataKey: "start",
    series: keyed,
    valueFormatter: format,
    tickLine: "none",
    strokeDasharray: "0",
    xAxisProps: { tick: tickLook, tickFormatter: tick, minTickGap: 32, height: 30 * scale },
    yAxisProps: {
      allowDecimals: false,
      tick: tickLook,
      width: 60 * scale,
      tickCount: 4,
      tickFormatter: (at: number) => (at ? format(at) : "0"),
    },
    tooltipProps: {
      // A quiet interval still shows its time, so that the arrow keys never seem stuck.
      filterNull: false,
      wrapperStyle: { zIndex: 1 },
      content: ({ label: start, payload }: { label?: string | number; payload: readonly { value?: unknown }[] }) => (
        <div role="status">
          {typeof start === "string" && (
            <ChartTooltip
              label={title(start)}
              payload={payload.filter(({ value }) => typeof value === "number")}
              series={keyed}
              valueFormatter={format}
            />
          )}
        </div>
      ),
    },
    onKeyDown: ({ key }: KeyboardEvent) => key === "Enter" && openInterval(active.current),
    children: <ActiveInterval ref={active} />,
  } as const;

  if (!isLatency) {
    return (
      <BarChart
        {...shared}
        type="stacked"
        maxBarWidth={36}
        barChartProps={chartProps}
        barProps={({ name }) => ({ onClick: ({ payload }, _, event) => openMark(payload.start, name, event) })}
      />
    );
  }
  const dot = (name: string, color?: string) => (props: DotItemDotProps) =>
    props.value !== null && (
      // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard works the chart as a whole
      <circle
        className={classes.dot}
        cx={props.cx}
        cy={props.cy}
        r={2.5}
        fill={color}
        onClick={(event) => openMark(props.payload.start, name, event)}
      />
    );
  return (
    <LineChart
      {...shared}
      curveType="linear"
      strokeWidth={1.5}
      connectNulls={false}
      lineChartProps={chartProps}
      lineProps={({ name, color }) => ({ dot: dot(name, color), activeDot: false })}
    />
  );
}

/** Tells which interval the arrow keys have reached, which only a chart's children can know. */
function ActiveInterval({ ref }: { ref: Ref<string | undefined> }) {
  const start = useActiveTooltipLabel();
  useImperativeHandle(ref, () => start?.toString(), [start]);
  return null;
}
