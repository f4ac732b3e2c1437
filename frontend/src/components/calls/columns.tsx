import { Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Badge, Dot, type Tone } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { Mono } from "@/components/Mono";
import { duration, revealName } from "@/lib/format";
import classes from "./columns.module.css";

export const outcomes: Record<Schema<"Outcome">, { label: string; tone: Tone; meaning?: string }> = {
  ok: { label: "OK", tone: "good" },
  error: { label: "Error", tone: "warn", meaning: "The server answered with an error." },
  refused: { label: "Refused", tone: "bad", meaning: "The gateway did not let it through." },
  failed: { label: "Failed", tone: "bad", meaning: "The server did not answer." },
  cancelled: { label: "Cancelled", tone: "neutral", meaning: "The agent hung up, or the task ended." },
  sent: { label: "Sent", tone: "info", meaning: "The answer went on another stream." },
};

const clock = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

/** Durations run from under a millisecond to minutes, so the scale is logarithmic, and full at 100 s. */
const barWidth = (milliseconds: number) => `${Math.min(Math.log10(milliseconds + 1) / 5, 1) * 100}%`;

/** The columns that every table of calls has. */
export const callColumns = {
  time: {
    header: "Time",
    width: 180,
    cell: ({ time, outcome }) => (
      <span className={classes.moment}>
        <Dot tone={outcomes[outcome].tone} />
        <time dateTime={time}>{clock.format(new Date(time))}</time>
      </span>
    ),
  },
  tool: {
    header: "Tool",
    cell: ({ server, tool }) => (
      <div className={classes.tool}>
        <Mono c="dimmed">{server} / </Mono>
        <Mono>{revealName(tool)}</Mono>
      </div>
    ),
  },
  outcome: {
    header: "Outcome",
    cell: ({ outcome, reason }) => (
      <div className={classes.outcome}>
        <Badge tone={outcomes[outcome].tone}>{outcomes[outcome].label}</Badge>
        {reason ? (
          <Mono>{reason}</Mono>
        ) : (
          <Text span size="xs" c="dimmed">
            {outcomes[outcome].meaning}
          </Text>
        )}
      </div>
    ),
  },
  duration: {
    header: "Duration",
    width: 170,
    cell: ({ durationMs, outcome }) => (
      <span className={classes.duration}>
        {duration(durationMs)}
        <span className={classes.bar} data-tone={outcomes[outcome].tone} style={{ width: barWidth(durationMs) }} />
      </span>
    ),
  },
} satisfies Record<string, Column<Schema<"Call">>>;
