import { Anchor, Group, Text } from "@mantine/core";
import { IconPencil, IconPlus, IconTemplate, IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { allPages } from "@/api/client";
import { serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { Badge, TransportBadge } from "@/components/Badge";
import { type Column, DataTable } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { Mono } from "@/components/Mono";
import { NameCell } from "@/components/NameCell";
import { Panel, Section } from "@/components/Section";
import { addressOf } from "@/components/server/DefinitionFacts";
import { ServerBadges } from "@/components/server/ServerBadges";
import { paths } from "@/lib/paths";
import { useEditor } from "../editor/useEditor";
import { TemplateDialog } from "./TemplateDialog";

export function Templates({ manifest }: { manifest: Schema<"Manifest"> }) {
  const { name: pkg, version = "", versions, edit, denied } = useEditor();
  const home: Home = { scope: "package", package: pkg, version };
  const servers = serversIn(home);
  const { data: published = [], isLoading } = useQuery({
    queryKey: [...servers.key, "all"],
    queryFn: () => allPages(servers.page),
    enabled: versions.includes(version),
  });
  function status({ name }: Schema<"ServerSpec">) {
    const server = published.find((other) => other.name === name);
    if (!server) return !isLoading && <Badge>Not published</Badge>;
    return (
      <Group gap={6}>
        <ServerBadges server={server} />
        <Anchor component={Link} to={paths.server(home, name)} ml={4} aria-label={`Trust and test ${name}`}>
          Trust and test
        </Anchor>
      </Group>
    );
  }
  const columns: Column<Schema<"ServerSpec">>[] = [
    { header: "Template", cell: ({ name, description }) => <NameCell name={name}>{description}</NameCell> },
    { header: "Transport", cell: (template) => <TransportBadge server={template} /> },
    {
      header: "Address",
      cell: (template) => (
        <Text inherit lineClamp={2}>
          <Mono c="dimmed">{addressOf(template)}</Mono>
        </Text>
      ),
    },
    { header: version ? `In ${version}` : "Status", cell: status },
  ];
  const dialog = (template?: Schema<"ServerSpec">) => (close: () => void) => (
    <TemplateDialog manifest={manifest} template={template} onClose={close} />
  );
  return (
    <Section
      plain
      title="Templates"
      description="Servers that the package offers. A project gets one, once it is trusted, when nothing else has its name."
      actions={
        <ActionButton variant="default" icon={IconPlus} denied={denied} dialog={dialog()}>
          Add template
        </ActionButton>
      }
    >
      {manifest.templates.length === 0 ? (
        <Panel>
          <EmptyState icon={IconTemplate} title="No templates">
            Write one, or prefill it from a platform server.
          </EmptyState>
        </Panel>
      ) : (
        <DataTable
          noun="templates"
          items={manifest.templates}
          rowKey={({ name }) => name}
          columns={columns}
          rowActions={(template) => (
            <>
              <IconButton label={`Edit ${template.name}`} icon={IconPencil} denied={denied} dialog={dialog(template)} />
              <IconButton
                label={`Remove ${template.name}`}
                icon={IconTrash}
                denied={denied}
                onClick={() => edit({ op: "removeMcp", ref: template.name })}
              />
            </>
          )}
        />
      )}
    </Section>
  );
}
