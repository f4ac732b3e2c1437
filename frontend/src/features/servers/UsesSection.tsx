import { Text } from "@mantine/core";
import { useImpact } from "@/api/servers";
import type { Schema } from "@/api/types";
import { type Column, DataTable } from "@/components/DataTable";
import { Loaded } from "@/components/Loaded";
import { LinkButton, PageLink } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { paths } from "@/lib/paths";

const columns: Column<Schema<"ServerUse">>[] = [
  {
    header: "Ref",
    cell: ({ project, environment, ref }) => (
      <PageLink to={paths.ledger(project, { environment, ref })}>{ref}</PageLink>
    ),
  },
  { header: "Project", cell: (use) => use.project },
  { header: "Environment", cell: (use) => use.environment ?? "Any" },
  { header: "Chosen by", cell: (use) => (use.via === "binding" ? "A binding" : "Precedence") },
];

export function UsesSection({ server }: { server: Schema<"Server"> }) {
  const tasks = paths.tasks({ project: server.project, environment: server.environment, server: server.name });
  return (
    <Section
      title="Who uses it"
      actions={
        <LinkButton to={tasks} size="xs">
          See its tasks
        </LinkButton>
      }
    >
      <Loaded query={useImpact(server)}>
        {({ uses }) =>
          uses.length > 0 ? (
            <DataTable
              noun="uses"
              items={uses}
              columns={columns}
              rowKey={(use) => `${use.project}/${use.environment}/${use.ref}`}
            />
          ) : (
            <Text size="sm" c="dimmed">
              Nothing that you can see asks for this server.
            </Text>
          )
        }
      </Loaded>
    </Section>
  );
}
