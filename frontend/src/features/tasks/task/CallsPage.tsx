import { Text } from "@mantine/core";
import { IconTimeline } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { client } from "@/api/client";
import { callColumns } from "@/components/calls/columns";
import { EmptyState } from "@/components/EmptyState";
import { PagedTable } from "@/components/PagedTable";
import { isFinished } from "../status";
import { useTask } from "./TaskFrame";

const columns = Object.values(callColumns);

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
