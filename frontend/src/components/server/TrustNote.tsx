import { Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";

/** What trusting a server that is being edited would allow. */
export function TrustNote({ home, spec }: { home: Home; spec: Schema<"ServerSpec"> }) {
  const servers = serversIn(home);
  const [settled] = useDebouncedValue(JSON.stringify(spec), 100);
  const { data } = useQuery({
    queryKey: [...servers.key, { trustOf: settled }],
    queryFn: () => servers.warnings(JSON.parse(settled)),
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  return (
    data?.trustMeans && (
      <Text size="xs" c="dimmed">
        {data.trustMeans}
      </Text>
    )
  );
}
