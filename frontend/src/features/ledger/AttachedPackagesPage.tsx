import { Group } from "@mantine/core";
import { IconPackage, IconPlus, IconUnlink } from "@tabler/icons-react";
import { client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { Mono } from "@/components/Mono";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { RowButtons } from "@/components/RowButtons";
import { paths } from "@/lib/paths";
import { AttachmentDialog } from "./AttachmentDialog";
import { useProjectContext } from "./ProjectMcpsFrame";

const columns: Column<Schema<"Attachment">>[] = [
  { header: "Package", cell: ({ name }) => <NameCell name={name} to={paths.package(name)} /> },
  { header: "Version", cell: ({ version }) => <Mono>{version}</Mono> },
  {
    header: "Flows",
    cell: ({ flows, disabledFlows }) => (
      <Group gap={6}>
        {flows.map((flow) => (
          <Badge key={flow} dot tone={disabledFlows?.includes(flow) ? "neutral" : "good"}>
            {flow}
            {disabledFlows?.includes(flow) && " (disabled)"}
          </Badge>
        ))}
      </Group>
    ),
  },
];

export function AttachedPackagesPage() {
  const { project, denied } = useProjectContext();
  return (
    <PagedTable
      noun="packages"
      queryKey={[project]}
      load={(query) => client.GET("/projects/{project}/packages", { params: { path: { project }, query } })}
      rowKey={({ name }) => name}
      columns={columns}
      actions={
        <ActionButton
          icon={IconPlus}
          denied={denied}
          dialog={(close) => <AttachmentDialog project={project} onClose={close} />}
        >
          Attach package
        </ActionButton>
      }
      rowActions={(attachment) => (
        <RowButtons
          name={attachment.name}
          denied={denied}
          edit={(close) => <AttachmentDialog project={project} attachment={attachment} onClose={close} />}
          removeVerb="Detach"
          removeIcon={IconUnlink}
          remove={(dryRun) =>
            client.DELETE("/projects/{project}/packages/{name}", {
              params: { path: { project, name: attachment.name }, query: { dryRun } },
              headers: ifMatch(attachment.revision),
            })
          }
        >
          Its flows can no longer be launched here, and its templates are no longer offered.
        </RowButtons>
      )}
      empty={
        <EmptyState icon={IconPackage} title="No packages are attached">
          Attach a package to launch its flows here. What they require joins the ledger.
        </EmptyState>
      }
    />
  );
}
