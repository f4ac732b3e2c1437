import { Anchor, Stack } from "@mantine/core";
import { IconFolderUp, IconPlus, IconSitemap } from "@tabler/icons-react";
import { Link } from "react-router";
import { client } from "@/api/client";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { NameCell } from "@/components/NameCell";
import { Notice } from "@/components/Notice";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { count } from "@/lib/format";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { useDrafts } from "../drafts";
import { NewPackageDialog } from "./NewPackageDialog";
import { UploadDialog } from "./UploadDialog";

const columns: Column<Schema<"Package">>[] = [
  {
    header: "Package",
    cell: ({ name, description }) => (
      <NameCell name={name} to={paths.package(name)}>
        {description}
      </NameCell>
    ),
  },
  { header: "Newest", width: 180, cell: ({ versions }) => <Badge>{versions[0]}</Badge> },
  {
    header: "Versions",
    width: 140,
    cell: ({ name, versions }) => (
      <Anchor component={Link} to={`${paths.package(name)}/versions`}>
        {count(versions.length, "version")}
      </Anchor>
    ),
  },
];

export function PackagesPage() {
  const denied = denial(useMe(), "packages:manage");
  const drafts = useDrafts().names;
  return (
    <>
      <PageHeader
        title="Flow Studio"
        description="A package holds flows and says which MCPs they need. Each project decides which servers those are."
      />
      <Stack>
        {drafts.length > 0 && (
          <Notice tone="info" title={`You have ${count(drafts.length, "unpublished draft")} in this browser`}>
            {drafts.map((name) => (
              <Anchor key={name} component={Link} to={paths.package(name)} underline="always" mr="sm">
                Continue {name}
              </Anchor>
            ))}
          </Notice>
        )}
        <PagedTable
          noun="packages"
          queryKey={[]}
          load={(query) => client.GET("/packages", { params: { query } })}
          rowKey={({ name }) => name}
          columns={columns}
          actions={
            <>
              <ActionButton
                variant="default"
                icon={IconFolderUp}
                denied={denied}
                dialog={(close) => <UploadDialog onClose={close} />}
              >
                Upload a folder
              </ActionButton>
              <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <NewPackageDialog onClose={close} />}>
                New package
              </ActionButton>
            </>
          }
          empty={
            <EmptyState icon={IconSitemap} title="No packages yet">
              Start one here, upload a folder that has a package.yaml, or run loadout package push.
            </EmptyState>
          }
        />
      </Stack>
    </>
  );
}
