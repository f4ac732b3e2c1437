import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "./client";
import type { Schema } from "./types";

export function usePreview(project: string, request: Schema<"LaunchRequest">, enabled: boolean) {
  const [settled] = useDebouncedValue(JSON.stringify({ ...request, label: undefined }), 200);
  return useQuery({
    queryKey: ["launch-preview", project, settled],
    queryFn: () =>
      bodyOf(
        client.POST("/projects/{project}/launch-preview", { params: { path: { project } }, body: JSON.parse(settled) }),
      ),
    enabled,
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
}
