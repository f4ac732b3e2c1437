import { Select, Text } from "@mantine/core";
import { IconChevronRight, IconListCheck } from "@tabler/icons-react";
import { useSearchParams } from "react-router";
import { client } from "@/api/client";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments } from "@/api/queries";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { LinkButton } from "@/components/PageLink";
import { RefStatus } from "@/components/RefStatus";
import { Panel } from "@/components/Section";
import { useSearchParam } from "@/hooks/useSearchParam";
import { firstFew } from "@/lib/format";
import { agentOptions, scopeLabels, transportLabel } from "@/lib/labels";
import { showsLedger } from "@/lib/pageNeeds";
import { paths, withSearch } from "@/lib/paths";
import { holds } from "@/lib/permissions";
import { BindRefButton } from "./BindRefButton";
import { HostEnvInput } from "./HostEnvInput";
import { useProjectContext } from "./ProjectMcpsFrame";
import { RefDrawer } from "./ref/RefDrawer";

export function LedgerPage() {
  const { project } = useProjectContext();
  const readsLedger = (environment: Schema<"Environment">) => holds(environment, ...showsLedger);
  const add = <LinkButton to={`${paths.project(project)}/environments`}>Open the environments</LinkButton>;
  return (
    <Loaded query={useEnvironments(project)}>
      {(environments) =>
        environments.some(readsLedger) ? (
          <Ledger environments={environments.filter(readsLedger)} />
        ) : (
          <Panel>
            <EmptyState icon={IconListCheck} title="No environments" action={add}>
              The ledger resolves refs in an environment, and this project has none.
            </EmptyState>
          </Panel>
        )
      }
    </Loaded>
  );
}

function Ledger({ environments }: { environments: Schema<"Environment">[] }) {
  const { project, denied } = useProjectContext();
  const [environment = usualEnvironment(environments) ?? "", setEnvironment] = useSearchParam("environment");
  const [agent, setAgent] = useSearchParam<Schema<"Agent">>("agent");
  const [hostEnv] = useSearchParam("hostEnv");
  const [openRef, setOpenRef] = useSearchParam("ref");
  const [params] = useSearchParams();
  const view = { environment, agent, hostEnv };
  const columns: Column<Schema<"LedgerEntry">>[] = [
    {
      header: "Ref",
      width: "24%",
      cell: ({ ref, sources }) => (
        <NameCell name={ref} to={withSearch(paths.ledger(project), { ...Object.fromEntries(params), ref })}>
          {firstFew(
            sources.map(({ kind, name }) => `${kind} ${name}`),
            1,
          )}
        </NameCell>
      ),
    },
    {
      header: "Need",
      width: 1,
      cell: ({ required }) => (required ? <Badge tone="info">Required</Badge> : <Badge>Additional</Badge>),
    },
    { header: "Resolves to", width: "20%", cell: ({ server }) => <Winner server={server} /> },
    {
      header: "Status",
      cell: (entry) => <RefStatus entry={entry} project={project} environment={environment} agent={agent} />,
    },
  ];
  return (
    <>
      <PagedTable
        noun="refs"
        queryKey={[project, view]}
        load={(page) =>
          client.GET("/projects/{project}/ledger", { params: { path: { project }, query: { ...page, ...view } } })
        }
        rowKey={({ ref }) => ref}
        columns={columns}
        filters={
          <>
            <Select
              aria-label="Environment"
              w={140}
              data={environments.map(({ name }) => name)}
              value={environment}
              onChange={setEnvironment}
            />
            <Select
              aria-label="Agent"
              w={160}
              data={[{ value: "", label: "Default agents" }, ...agentOptions]}
              value={agent ?? ""}
              onChange={setAgent}
            />
          </>
        }
        actions={<BindRefButton project={project} environment={environment} denied={denied} onChosen={setOpenRef} />}
        rowActions={({ ref }) => (
          <IconButton label={`Open ${ref}`} icon={IconChevronRight} onClick={() => setOpenRef(ref)} />
        )}
        empty={
          <EmptyState
            icon={IconListCheck}
            title="Nothing asks for an MCP yet"
            action={<LinkButton to={paths.environment(project, environment)}>Open the environment</LinkButton>}
          >
            The ledger lists every ref that the environment, an attached package or profile, or a binding names.
          </EmptyState>
        }
      />
      <HostEnvInput />
      {openRef && (
        <RefDrawer key={openRef} context={{ project, ref: openRef, ...view }} onClose={() => setOpenRef(undefined)} />
      )}
    </>
  );
}

function Winner({ server }: { server?: Schema<"ResolvedServer"> }) {
  if (!server) {
    return (
      <Text span inherit c="dimmed">
        No server
      </Text>
    );
  }
  return (
    <NameCell name={server.name}>
      {[scopeLabels[server.scope], server.package, transportLabel(server), server.overlaid?.length && "overlaid"]
        .filter(Boolean)
        .join(" · ")}
    </NameCell>
  );
}
