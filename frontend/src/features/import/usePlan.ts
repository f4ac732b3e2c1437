import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "@/api/client";
import type { Schema } from "@/api/types";

/** What the API would do with each chosen server, by its position in the file. */
export function usePlan(request: Schema<"ImportRequest">, positions: number[], enabled: boolean) {
  const current = JSON.stringify([request, positions]);
  const [settled] = useDebouncedValue(current, 200);
  const plan = useQuery({
    queryKey: ["import-plan", settled],
    async queryFn({ signal }) {
      const [body, at] = JSON.parse(settled) as [typeof request, number[]];
      const { plan = [] } = await bodyOf(client.POST("/import-previews", { body, signal }));
      // In a plain object, an outcome that has not changed keeps its identity.
      return Object.fromEntries(plan.map((outcome, index) => [String(at[index]), outcome]));
    },
    enabled,
    placeholderData: keepPreviousData,
    // The key holds the file's credentials.
    gcTime: 0,
  });
  return {
    outcomes: plan.data,
    error: plan.error,
    retry: () => void plan.refetch(),
    /** Whether the outcomes are those of the request as it is now. */
    isCurrent: settled === current && plan.isSuccess && !plan.isPlaceholderData,
  };
}
