import { Select, SimpleGrid, Stack } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useMatches } from "react-router";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments } from "@/api/queries";
import { driftsQuery, serversIn, updateServer } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { HealthNotice } from "@/components/server/Health";
import { TestOutcome } from "@/components/server/TestOutcome";
import { ToolDrifts } from "@/components/server/ToolDrifts";
import { Time } from "@/components/Time";
import { WarningNotices } from "@/components/WarningNotices";
import { usePathParams } from "@/hooks/usePathParams";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useServerDenial } from "@/hooks/useServerDenial";
import { serverTarget } from "@/lib/connecting";
import { agentList } from "@/lib/labels";
import { needsSignIn } from "@/lib/oauth";
import { namesSecret } from "@/lib/rows";
import { isHosted } from "@/lib/serverSpec";
import { AccountSection } from "./AccountSection";
import { CallsSection } from "./CallsSection";
import { ProcessesSection } from "./ProcessesSection";
import { ServerHeader } from "./ServerHeader";
import { ToolsSection } from "./ToolsSection";
import { lacksTrust, TrustButton, TrustSummary, UntrustedNotice } from "./Trust";
import { UsesSection } from "./UsesSection";

export function ServerPage() {
  const { name, ...place } = usePathParams<"name">();
  const home = { ...place, ...(useMatches().at(-1)?.handle as Pick<Home, "scope">) };
  const servers = serversIn(home);
  const query = useQuery({ queryKey: [...servers.key, name], queryFn: () => servers.get(name) });
  return <Loaded query={query}>{(server) => <ServerDetails key={server.name} server={server} />}</Loaded>;
}

function ServerDetails({ server }: { server: Schema<"Server"> }) {
  const servers = serversIn(server);
  const denied = useServerDenial(server);
  const drifts = useQuery(driftsQuery(server));
  const { data: environments = [] } = useEnvironments(
    server.scope === "project" && (namesSecret(server) || server.oauth?.account === "shared")
      ? server.project
      : undefined,
  );
  const [environment = usualEnvironment(environments), setEnvironment] = useSearchParam("environment");
  const editDenied =
    server.scope === "package" ? "A published template cannot be changed. Edit it in Flow Studio." : denied;
  const run = useMutation({ mutationFn: (tested: Schema<"Server">) => servers.test(tested.name, environment) });
  // A result says nothing about a definition that has since been edited or trusted.
  const current = run.variables?.digest === server.digest && run.variables.trusted === server.trusted;
  const test = current ? run : { data: undefined, error: null, isPending: false };
  const unreviewedCommand = server.transport === "stdio" && !server.trusted;
  return (
    <>
      <ServerHeader server={server} denied={editDenied} />
      <Stack>
        {lacksTrust(server) && <UntrustedNotice server={server} />}
        <HealthNotice name={server.name} health={server.health} besideTest />
        <WarningNotices warnings={server.warnings} />
        <ToolDrifts
          owner="server"
          drifts={drifts}
          rules={server.tools}
          denied={editDenied}
          save={(tools) => updateServer(server, { tools })}
        />
        {needsSignIn(server) && <AccountSection server={server} environment={environment} />}
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          <Section title="Definition" actions={!lacksTrust(server) && <TrustButton server={server} />}>
            <DefinitionFacts
              definition={server}
              more={{
                "Agent families": agentList(server.agents),
                Trust: <TrustSummary server={server} />,
                "Last changed": <Time value={server.updatedAt} />,
              }}
            />
          </Section>
          <Section
            title="Connection"
            actions={
              <>
                {environments.length > 1 && (
                  <Select
                    aria-label="With the secrets of"
                    size="xs"
                    w={130}
                    data={environments.map(({ name }) => name)}
                    value={environment}
                    onChange={setEnvironment}
                  />
                )}
                <ActionButton
                  size="xs"
                  denied={
                    denied ??
                    (unreviewedCommand ? "An untrusted command is never run, not even for a test." : undefined)
                  }
                  loading={test.isPending}
                  onClick={() => run.mutate(server)}
                >
                  Test connection
                </ActionButton>
              </>
            }
          >
            <TestOutcome
              test={test}
              last={server.lastTest}
              tested={{ server, target: serverTarget(server, environment) }}
            />
          </Section>
        </SimpleGrid>
        {isHosted(server) && <ProcessesSection server={server} />}
        <ToolsSection server={server} tools={test.data?.ok ? test.data.tools : undefined} denied={editDenied} />
        {server.delivery === "gateway" && <CallsSection server={server} />}
        <UsesSection server={server} />
      </Stack>
    </>
  );
}
