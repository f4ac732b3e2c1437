import { Button, Divider, Group, Stack, Text } from "@mantine/core";
import { IconFileImport, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import { LinkButton } from "@/components/PageLink";
import { Panel, Section } from "@/components/Section";
import { RemoveServerDialog } from "@/components/server/RemoveServerDialog";
import { byName } from "@/lib/names";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { Chip } from "./Chip";
import { ServerDialog } from "./dialogs";
import { SharedRefs } from "./SharedRefs";
import { homeOf, type Loadout } from "./useLoadout";

const firstChips = 60;

export function ServersSection({ environment, loadout }: { environment: Schema<"Environment">; loadout: Loadout }) {
  const home = homeOf(environment);
  const denied = denial(environment, "environments:mcp-servers");
  const navigate = useNavigate();
  const [showAll, setShowAll] = useState(false);
  const [editing, setEditing] = useState<string>();
  const edited = loadout.own.find(({ name }) => name === editing);
  const entryOf = byName(loadout.entries, ({ ref }) => ref);
  const shown = showAll ? loadout.own : loadout.own.slice(0, firstChips);
  const importLink = !denied && (
    <LinkButton to={paths.import(home)} size="xs" icon={IconFileImport}>
      Import
    </LinkButton>
  );
  return (
    <Panel p="lg">
      <Stack gap="lg">
        <Section
          plain
          title="MCP Servers"
          description="Every new task in this environment gets those that are ready."
          actions={importLink}
        >
          <Group gap={8}>
            {shown.map((server) => (
              <Chip
                key={server.name}
                name={server.name}
                own={server}
                entry={entryOf(server.name)}
                onOpen={() => (denied ? navigate(paths.server(home, server.name)) : setEditing(server.name))}
                remove={{ denied, dialog: (close) => <RemoveServerDialog server={server} onClose={close} /> }}
              />
            ))}
            {shown.length < loadout.own.length && (
              <Button size="xs" variant="default" onClick={() => setShowAll(true)}>
                Show all {loadout.own.length}
              </Button>
            )}
            <IconButton
              label="Add MCP server"
              icon={IconPlus}
              size={32}
              outlined
              denied={denied}
              dialog={(close) => <ServerDialog home={home} onClose={close} />}
            />
            {shown.length === 0 && (
              <Text size="sm" c="dimmed">
                None yet
              </Text>
            )}
          </Group>
        </Section>
        <Divider />
        <SharedRefs environment={environment} entries={loadout.entries} />
      </Stack>
      {edited && <ServerDialog home={home} server={edited} onClose={() => setEditing(undefined)} />}
    </Panel>
  );
}
