import { Group } from "@mantine/core";
import { serversIn, testRef } from "@/api/servers";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { type Column, DataTable } from "@/components/DataTable";
import { NameCell } from "@/components/NameCell";
import { RefStatus } from "@/components/RefStatus";
import { addressOf } from "@/components/server/DefinitionFacts";
import { DriftBadge, TestSummary } from "@/components/server/ServerBadges";
import { TestButton } from "@/components/server/TestButton";
import { serverTarget } from "@/lib/connecting";
import { byName } from "@/lib/names";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import type { Loadout } from "./useLoadout";

const atFirst = 25;

/** A ref that the environment asks for, or else a disabled server of its own. */
interface Row {
  ref: string;
  entry?: Schema<"LedgerEntry">;
  /** The environment's server, unless the ref stands for another. */
  own?: Schema<"Server">;
}

function rowsOf({ own, entries }: Loadout): Row[] {
  const [ownNamed, entryOf] = [byName(own, ({ name }) => name), byName(entries, ({ ref }) => ref)];
  const asked = entries.map((entry) => ({
    ref: entry.ref,
    entry,
    own: entry.server?.scope === "environment" ? ownNamed(entry.ref) : undefined,
  }));
  const idle = own.filter(({ name }) => !entryOf(name)).map((server) => ({ ref: server.name, own: server }));
  return [...asked, ...idle];
}

export function ReadinessSection({ environment, loadout }: { environment: Schema<"Environment">; loadout: Loadout }) {
  const { project, name } = environment;
  const rows = rowsOf(loadout);
  if (rows.length === 0) return null;
  // When not all fit, those that need care must be among the ones that do.
  const needsCare = ({ entry }: Row) => Number(!!(entry?.reasons.length || entry?.health));
  if (rows.length > atFirst) rows.sort((a, b) => needsCare(b) - needsCare(a));

  const pageOf = ({ ref, own }: Row) =>
    own ? paths.server(own, own.name) : paths.ledger(project, { environment: name, ref });
  /** A ref's test is what a launcher may run, and a server's what its manager may. */
  function testOf({ ref, own, entry }: Row) {
    const deniedAsManager = denial(environment, "environments:mcp-servers");
    if (own && (!entry || !deniedAsManager)) {
      const tested = { server: own, target: serverTarget(own) };
      return { tested, denied: deniedAsManager, run: () => serversIn(own).test(own.name) };
    }
    return {
      tested: entry?.server && { server: entry.server, target: { name: ref, project, environment: name } },
      denied: denial(environment, "tasks:create", "projects:admin"),
      run: () => testRef(project, name, ref),
    };
  }
  const columns: Column<Row>[] = [
    {
      header: "Server",
      width: "32%",
      cell(row) {
        const definition = row.entry?.server ?? row.own;
        return (
          <NameCell name={row.ref} to={pageOf(row)}>
            {row.own?.description || (definition && addressOf(definition))}
          </NameCell>
        );
      },
    },
    {
      header: "For a new task",
      cell: ({ entry }) =>
        entry ? <RefStatus entry={entry} project={project} environment={name} /> : <Badge dot>Disabled</Badge>,
    },
    {
      header: "Last test",
      cell: ({ own, entry }) => (
        <Group gap="xs">
          {(own || entry?.server) && <TestSummary result={(entry ?? own)?.lastTest} />}
          {own && <DriftBadge server={own} />}
        </Group>
      ),
    },
  ];
  return (
    <DataTable
      noun="readiness"
      items={rows}
      atFirst={atFirst}
      columns={columns}
      rowKey={({ ref }) => ref}
      rowActions={(row) => <TestButton name={row.ref} details={pageOf(row)} {...testOf(row)} />}
    />
  );
}
