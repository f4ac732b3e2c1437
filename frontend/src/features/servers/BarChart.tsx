import { Group, Text } from "@mantine/core";
import type { Tone } from "@/components/Badge";
import classes from "./BarChart.module.css";

interface Props {
  label: string;
  tone: Tone;
  total: number;
  bars: { time: string; value: number }[];
  format: (value: number) => string;
}

const moment = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric" });

export function BarChart({ label, tone, total, bars, format }: Props) {
  const peak = Math.max(...bars.map(({ value }) => value));
  return (
    <div data-tone={tone}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Group justify="space-between" align="baseline">
        <Text fz={22} fw={600}>
          {format(total)}
        </Text>
        <Text size="xs" c="dimmed">
          peak {format(peak)}
        </Text>
      </Group>
      <div
        className={classes.bars}
        role="img"
        aria-label={`${label} over time: ${format(total)}, with a peak of ${format(peak)}`}
      >
        {bars.map(({ time, value }) => (
          <div
            key={time}
            className={classes.slot}
            title={`${moment.format(new Date(time))}: ${value ? format(value) : "none"}`}
          >
            {value > 0 && <div className={classes.bar} style={{ height: `max(2px, ${(100 * value) / peak}%)` }} />}
          </div>
        ))}
      </div>
      <Group justify="space-between" fz="xs" c="dimmed">
        <span>{bars[0] && moment.format(new Date(bars[0].time))}</span>
        <span>now</span>
      </Group>
    </div>
  );
}
