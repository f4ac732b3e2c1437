import { Text } from "@mantine/core";
import { client } from "@/api/client";
import type { SecretPath } from "@/api/secrets";
import type { Schema } from "@/api/types";
import type { Column } from "@/components/DataTable";
import { Dialog } from "@/components/Dialog";
import { PagedTable } from "@/components/PagedTable";
import { Time } from "@/components/Time";

const columns: Column<Schema<"ValueOwner">>[] = [
  { header: "User", cell: ({ user }) => user },
  { header: "For", cell: ({ allProjects }) => (allProjects ? "All projects" : "This environment") },
  { header: "Changed", cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

/** Who has set a value of their own. It never shows one. */
export function OwnersDialog({ path, onClose }: { path: SecretPath; onClose: () => void }) {
  return (
    <Dialog title={`Who has their own ${path.name}`} size={600} onClose={onClose}>
      <PagedTable
        noun="owners"
        searchable={false}
        queryKey={[path]}
        load={(query) =>
          client.GET("/projects/{project}/environments/{environment}/secrets/{name}/owners", {
            params: { path, query },
          })
        }
        rowKey={({ user, allProjects }) => `${user} ${allProjects}`}
        columns={columns}
        empty={
          <Text p="md" size="sm" c="dimmed">
            Nobody has set a value of their own.
          </Text>
        }
      />
    </Dialog>
  );
}
