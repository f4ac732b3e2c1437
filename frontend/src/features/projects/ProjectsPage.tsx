import { Anchor, Box, Group, Text } from "@mantine/core";
import { IconFolders, IconPlus } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { client } from "@/api/client";
import { useMe, useProjects } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Abilities } from "@/components/Abilities";
import { ActionButton } from "@/components/ActionButton";
import { CopyBlock } from "@/components/CopyBlock";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { FirstSteps } from "@/components/FirstSteps";
import { Loaded } from "@/components/Loaded";
import { NameCell } from "@/components/NameCell";
import { NamingDialog } from "@/components/NamingDialog";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { IfMayOpen } from "@/components/PageLink";
import { Time } from "@/components/Time";
import { shellWord } from "@/lib/format";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { AttentionSection } from "./AttentionSection";

const columns: Column<Schema<"Project">>[] = [
  {
    header: "Project",
    cell: ({ name, description }) => (
      <NameCell name={name} to={paths.project(name)}>
        {description}
      </NameCell>
    ),
  },
  { header: "Settings changed", width: 180, cell: ({ updatedAt }) => <Time value={updatedAt} /> },
  {
    header: "Go to",
    width: 150,
    cell: ({ name }) => (
      <Group wrap="nowrap">
        {Object.entries({ Ledger: paths.ledger(name), Tasks: paths.tasks({ project: name }) }).map(([label, to]) => (
          <IfMayOpen key={label} to={to}>
            <Anchor component={Link} to={to}>
              {label}
            </Anchor>
          </IfMayOpen>
        ))}
      </Group>
    ),
  },
];

const inTerminal = `loadout login ${shellWord(window.location.origin)}
loadout init shop
loadout add tracker https://mcp.example.com/mcp
loadout exec -- claude`;

export function ProjectsPage() {
  const me = useMe();
  const denied = denial(me, "projects:create");
  const navigate = useNavigate();
  async function createProject(body: Schema<"ProjectSpec">) {
    await client.POST("/projects", { body });
    await navigate(paths.project(body.name));
  }
  const create = (
    <ActionButton
      icon={IconPlus}
      denied={denied}
      dialog={(close) => <NamingDialog noun="project" example="shop" create={createProject} onClose={close} />}
    >
      New project
    </ActionButton>
  );
  const welcome = (
    <>
      <PageHeader
        title="Welcome to Loadout"
        description="Choose the MCP servers that a coding agent gets, prove that they work, and freeze them for each task."
      />
      <FirstSteps controls={{ project: create }} done={{}}>
        <Text size="sm" c="dimmed">
          Or do the same in a terminal, in your project's folder:
        </Text>
        <CopyBlock label="the commands">{inTerminal}</CopyBlock>
      </FirstSteps>
      <Box mt="xl">
        <AttentionSection onlyIfAny />
      </Box>
    </>
  );
  const list = (inProject: boolean) => (
    <>
      <PageHeader
        title="Projects"
        description="Each project has its own environments, secrets and choice of servers."
      />
      <AttentionSection />
      {!inProject && (
        <Box mb="xl">
          <Abilities permissions={me.permissionsAnywhere} />
        </Box>
      )}
      <PagedTable
        noun="projects"
        queryKey={[]}
        load={(query) => client.GET("/projects", { params: { query } })}
        rowKey={({ name }) => name}
        columns={columns}
        actions={create}
        empty={
          <EmptyState icon={IconFolders} title="You can see no project">
            Ask an admin of a project to grant {me.email} a role in it.
          </EmptyState>
        }
      />
    </>
  );
  return (
    <Loaded query={useProjects()}>
      {(projects) => (projects.length === 0 && !denied ? welcome : list(projects.length > 0))}
    </Loaded>
  );
}
