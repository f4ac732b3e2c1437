import { Button, Group, Stack, Text } from "@mantine/core";
import { IconHistory, IconTag, IconTrash } from "@tabler/icons-react";
import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, client } from "@/api/client";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { type Column, DataTable } from "@/components/DataTable";
import { DeleteSection } from "@/components/DeleteSection";
import { EmptyState } from "@/components/EmptyState";
import { Mono } from "@/components/Mono";
import { NameCell } from "@/components/NameCell";
import { Panel } from "@/components/Section";
import { Time } from "@/components/Time";
import { count, shortDigest } from "@/lib/format";
import { paths, withSearch } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { useEditor } from "../editor/useEditor";

const step = 10;

interface Row {
  version: string;
  details?: Schema<"PackageVersion">;
}

export function VersionsPage() {
  const navigate = useNavigate();
  const { name, versions, version: inView } = useEditor();
  const me = useMe();
  const denied = denial(me, "packages:manage");
  const [shown, setShown] = useState(step);
  const at = (version: string) => ({ package: name, version });
  const listed = versions.slice(0, shown);
  const details = useQueries({
    queries: listed.map((version) =>
      api.queryOptions("get", "/packages/{package}/versions/{version}", { params: { path: at(version) } }),
    ),
  });
  if (versions.length === 0) {
    return (
      <Panel>
        <EmptyState icon={IconTag} title="Not published yet">
          Publishing makes a version that projects can attach.
        </EmptyState>
      </Panel>
    );
  }
  const columns: Column<Row>[] = [
    {
      header: "Version",
      cell: ({ version }) => (
        <Group gap="xs">
          <NameCell name={version} to={withSearch(paths.package(name), { version })} />
          {version === versions[0] && <Badge tone="info">Newest</Badge>}
        </Group>
      ),
    },
    {
      header: "Contents",
      cell: ({ details }) =>
        details && `${count(details.flows.length, "flow")}, ${count(details.templates.length, "template")}`,
    },
    {
      header: "Digest",
      cell: ({ details }) => details && <Mono c="dimmed">{shortDigest(details.digest)}</Mono>,
    },
    {
      header: "Published",
      cell: ({ details }) =>
        details && (
          <Text inherit>
            <Time value={details.publishedAt} /> by {details.publishedBy}
          </Text>
        ),
    },
  ];
  const confirm = (version: string) => (close: () => void) => {
    const remove = (dryRun?: boolean) =>
      client.DELETE("/packages/{package}/versions/{version}", { params: { path: at(version), query: { dryRun } } });
    const other = versions.find((candidate) => candidate !== version);
    const next = other ? withSearch(`${paths.package(name)}/versions`, { version: other }) : "/packages";
    return (
      <ConfirmDialog
        title={`Delete version ${version}?`}
        check={() => remove(true)}
        action={() => remove()}
        onDone={() => version === inView && navigate(next)}
        onClose={close}
      >
        Its files are gone for good. Running tasks are unaffected.
      </ConfirmDialog>
    );
  };
  return (
    <Stack>
      <ActionButton
        size="xs"
        variant="default"
        ml="auto"
        icon={IconHistory}
        denied={denial(me, "audit:view")}
        onClick={() => navigate(paths.audit({ action: "package", target: name }))}
      >
        History
      </ActionButton>
      <DataTable
        noun="versions"
        items={listed.map((version, index) => ({ version, details: details[index]?.data }))}
        rowKey={({ version }) => version}
        columns={columns}
        rowActions={({ version }) => (
          <IconButton label={`Delete version ${version}`} icon={IconTrash} denied={denied} dialog={confirm(version)} />
        )}
      />
      {versions.length > shown && (
        <Button variant="default" mx="auto" onClick={() => setShown(shown + step)}>
          Show more
        </Button>
      )}
      <DeleteSection
        noun="package"
        name={name}
        denied={denied}
        remove={(dryRun) =>
          client.DELETE("/packages/{package}", { params: { path: { package: name }, query: { dryRun } } })
        }
        onDone={() => navigate("/packages")}
      >
        Every version goes, with the trust in its templates. No project may have it attached.
      </DeleteSection>
    </Stack>
  );
}
