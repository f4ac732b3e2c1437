import { Box, Group, Text } from "@mantine/core";
import { client } from "@/api/client";
import type { Schema } from "@/api/types";
import { ConnectionButtons, ConnectionStatus } from "@/components/connection/Account";
import type { Column } from "@/components/DataTable";
import { NameCell } from "@/components/NameCell";
import { Time } from "@/components/Time";
import { revealHidden } from "@/lib/format";
import { placeLabel } from "@/lib/labels";
import { List } from "./List";

const columns: Column<Schema<"OAuthConnection">>[] = [
  {
    header: "Server",
    cell: (connection) => (
      <>
        <NameCell name={connection.name}>{connection.url}</NameCell>
        {connection.account === "shared" && (
          <Text size="xs" c="dimmed">
            Shared in {placeLabel(connection)}, by {connection.connectedBy}
          </Text>
        )}
      </>
    ),
  },
  {
    header: "Provider",
    cell: ({ issuer, scopes }) => <NameCell name={issuer}>{revealHidden(scopes.join(" "))}</NameCell>,
  },
  { header: "Connected", cell: ({ connectedAt }) => <Time value={connectedAt} /> },
  {
    header: "Status",
    width: "44%",
    cell: (connection) => (
      <Group gap={6}>
        <Box flex="1 1 10rem">
          <ConnectionStatus connection={connection} />
        </Box>
        <ConnectionButtons connection={connection} />
      </Group>
    ),
  },
];

export function Connections() {
  return (
    <List
      title="Connections"
      description="Each token goes only to its server. The gateway adds and renews it, so no task holds it."
      noun="connections"
      load={(query) => client.GET("/connections", { params: { query } })}
      rowKey={({ id }) => id}
      columns={columns}
      empty="You have not connected to any server."
    />
  );
}
