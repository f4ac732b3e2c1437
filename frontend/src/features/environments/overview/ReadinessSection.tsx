import { Anchor, Group, Text } from "@mantine/core";
import { Link } from "react-router";
import { serversIn, testRef } from "@/api/servers";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { type Column, DataTable } from "@/components/DataTable";
import { NameCell } from "@/components/NameCell";
import { RefStatus } from "@/components/RefStatus";
import { addressOf } from "@/components/server/DefinitionFacts";
import { DriftBadge } from "@/components/server/DriftBadge";
import { TestSummary } from "@/components/server/ServerBadges";
import { TestButton } from "@/components/server/TestButton";
import { serverTarget } from "@/lib/connecting";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { type Loadout, statusOf, type Wanted } from "./useLoadout";

const mostRows = 50;

export function ReadinessSection({ environment, loadout }: { environment: Schema<"Environment">; loadout: Loadout }) {
  const { project, name } = environment;
  const ownRefs = new Set(loadout.own.map(({ ref }) => ref));
  const needsCare = (wanted: Wanted) => Number(statusOf(wanted).tone === "warn");
  const rows: Wanted[] = [...loadout.own, ...loadout.shared.filter(({ ref }) => !ownRefs.has(ref))];
  if (rows.length === 0) return null;
  // When not all fit, those that need care must be among the ones that do.
  if (rows.length > mostRows) rows.sort((a, b) => needsCare(b) - needsCare(a));

  const ledgerDenied = !!denial(environment, "projects:view", "tasks:create", "projects:admin");
  const pageOf = ({ ref, own }: Wanted) =>
    own ? paths.server(own, ref) : paths.ledger(project, { environment: name, ref });
  function testedOf({ ref, own, entry }: Wanted) {
    if (own) return { server: own, target: serverTarget(own) };
    return entry?.server && { server: entry.server, target: { name: ref, project, environment: name } };
  }
  const columns: Column<Wanted>[] = [
    {
      header: "Server",
      width: "32%",
      cell(wanted) {
        const definition = wanted.own ?? wanted.entry?.server;
        return (
          <NameCell name={wanted.ref} to={pageOf(wanted)}>
            {wanted.own?.description || (definition && addressOf(definition))}
          </NameCell>
        );
      },
    },
    {
      header: "For a new task",
      cell(wanted) {
        const { tone, flaw } = statusOf(wanted);
        if (wanted.entry && flaw !== "disabled")
          return <RefStatus entry={wanted.entry} project={project} environment={name} />;
        return (
          <Badge dot tone={tone}>
            {flaw === "disabled" ? "Disabled" : "Decided by the project"}
          </Badge>
        );
      },
    },
    {
      header: "Last test",
      optional: true,
      cell: ({ own, entry }) => (
        <Group gap="xs">
          {(own || entry) && <TestSummary result={(own ?? entry)?.lastTest} />}
          {own && <DriftBadge server={own} />}
        </Group>
      ),
    },
  ];
  return (
    <>
      <DataTable
        noun="readiness"
        items={rows.slice(0, mostRows)}
        columns={columns}
        rowKey={({ ref }) => ref}
        rowActions={(wanted) => (
          <TestButton
            name={wanted.ref}
            details={pageOf(wanted)}
            tested={testedOf(wanted)}
            denied={
              wanted.own
                ? denial(environment, "environments:mcp-servers")
                : denial(environment, "tasks:create", "projects:admin")
            }
            run={() => (wanted.own ? serversIn(wanted.own).test(wanted.ref) : testRef(project, name, wanted.ref))}
          />
        )}
      />
      {rows.length > mostRows && (
        <Text size="sm" c="dimmed" ta="center">
          These are {mostRows} of {rows.length}.{" "}
          {!ledgerDenied && (
            <Anchor component={Link} to={paths.ledger(project, { environment: name })}>
              The ledger has them all.
            </Anchor>
          )}
        </Text>
      )}
    </>
  );
}
