import { Text } from "@mantine/core";
import { IconTimeline } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import { Badge, Dot, type Tone } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { Mono } from "@/components/Mono";
import { PagedTable } from "@/components/PagedTable";
import { duration, revealHidden } from "@/lib/format";
import { isFinished } from "../status";
import classes from "./CallsPage.module.css";
import { useTask } from "./TaskFrame";

const outcomes: Record<Schema<"Outcome">, { label: string; tone: Tone; meaning?: string }> = {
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

const columns: Column<Schema<"Call">>[] = [
  {
    header: "Time",
    width: 180,
    cell: ({ time, outcome }) => (
      <span className={classes.moment}>
        <Dot tone={outcomes[outcome].tone} />
        <time dateTime={time}>{clock.format(new Date(time))}</time>
      </span>
    ),
  },
  {
    header: "Tool",
    cell: ({ server, tool }) => (
      <>
        <Mono c="dimmed">{server} / </Mono>
        <Mono>{revealHidden(tool)}</Mono>
      </>
    ),
  },
  {
    header: "Outcome",
    cell: ({ outcome }) => (
      <>
        <Badge tone={outcomes[outcome].tone}>{outcomes[outcome].label}</Badge>
        <Text span size="xs" c="dimmed" ml="xs" visibleFrom="md">
          {outcomes[outcome].meaning}
        </Text>
      </>
    ),
  },
  {
    header: "Duration",
    width: 200,
    cell: ({ durationMs, outcome }) => (
      <span className={classes.duration}>
        {duration(durationMs)}
        <span className={classes.bar} data-tone={outcomes[outcome].tone} style={{ width: barWidth(durationMs) }} />
      </span>
    ),
  },
];

export function CallsPage() {
  const { id, status } = useTask();
  const queryClient = useQueryClient();
  useEffect(() => {
    if (isFinished(status)) return;
    const refresh = () => queryClient.invalidateQueries({ queryKey: ["paged", "calls"] }, { cancelRefetch: false });
    const timer = setInterval(() => document.hidden || refresh(), 2000);
    return () => clearInterval(timer);
  }, [queryClient, status]);
  return (
    <PagedTable
      noun="calls"
      queryKey={[id]}
      load={(query) => client.GET("/tasks/{id}/calls", { params: { path: { id }, query } })}
      rowKey={(call) => call.id}
      columns={columns}
      actions={
        <Text size="xs" c="dimmed">
          Oldest first. Arguments and results are never kept.
        </Text>
      }
      empty={
        <EmptyState icon={IconTimeline} title={isFinished(status) ? "No tool calls" : "No tool calls yet"}>
          Calls through the gateway appear here, refused ones included. A direct server's calls do not pass it.
        </EmptyState>
      }
    />
  );
}
