import { Text } from "@mantine/core";
import { IconTimeline } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { client } from "@/api/client";
import { CallFilters } from "@/components/calls/CallFilters";
import { callColumns } from "@/components/calls/columns";
import { EmptyState } from "@/components/EmptyState";
import { PagedTable } from "@/components/PagedTable";
import { useSearchParam } from "@/hooks/useSearchParam";
import { isFinished } from "../status";
import { useTask } from "./TaskFrame";

const columns = Object.values(callColumns);

export function CallsPage() {
  const { id, status } = useTask();
  const [server] = useSearchParam("server");
  const [tool] = useSearchParam("tool");
  const [outcome] = useSearchParam("outcome");
  const filter = { task: id, server, tool, outcome };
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
      searchable={false}
      queryKey={[filter]}
      load={({ cursor, limit }) => client.GET("/calls", { params: { query: { ...filter, cursor, limit } } })}
      filters={<CallFilters />}
      filtered={!!(server || tool || outcome)}
      rowKey={(call) => call.id}
      columns={columns}
      actions={
        <Text size="xs" c="dimmed">
          Newest first. Arguments and results are never kept.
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
