import { Select, SimpleGrid, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useMatches } from "react-router";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments } from "@/api/queries";
import { serverQuery, serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { HealthNotice } from "@/components/server/Health";
import { ReadinessNotices } from "@/components/server/Readiness";
import { TestOutcome } from "@/components/server/TestOutcome";
import { ServerDrifts } from "@/components/server/ToolDrifts";
import { Time } from "@/components/Time";
import { useRulesForm } from "@/components/tools/useRulesForm";
import { WarningNotices } from "@/components/WarningNotices";
import { usePathParams } from "@/hooks/usePathParams";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useEditDenial } from "@/hooks/useServerDenial";
import { serverTarget } from "@/lib/connecting";
import { agentList } from "@/lib/labels";
import { needsSignIn } from "@/lib/oauth";
import { draftOf, isHosted, specOf } from "@/lib/serverSpec";
import { AccountSection } from "./AccountSection";
import { CallsSection } from "./CallsSection";
import { OverlaySection } from "./OverlaySection";
import { ProcessesSection } from "./ProcessesSection";
import { ServerHeader } from "./ServerHeader";
import { ToolsSection } from "./ToolsSection";
import { lacksTrust, TrustButton, TrustSummary, UntrustedNotice } from "./Trust";
import { UnusedNotice } from "./UnusedNotice";
import { UsesSection } from "./UsesSection";
import { useServerTest } from "./useServerTest";

export function ServerPage() {
  const { name, ...place } = usePathParams<"name">();
  const home: Home = { ...place, ...(useMatches().at(-1)?.handle as Pick<Home, "scope">) };
  const environments = useEnvironments(home.scope === "project" ? home.project : undefined);
  const [environment = usualEnvironment(environments.data), setEnvironment] = useSearchParam("environment");
  const query = useQuery({
    ...serverQuery(home, name, environment),
    enabled: !environments.isLoading,
    // The page, and its unsaved ticks, stay while another environment is chosen.
    placeholderData: (shown) => (shown?.name === name && shown.scope === home.scope ? shown : undefined),
  });
  const names = environments.data?.map((one) => one.name) ?? [];
  const choice = names.length > 1 && (
    <Select
      aria-label="With the secrets of"
      size="xs"
      w={130}
      data={names}
      value={environment}
      onChange={setEnvironment}
    />
  );
  return (
    <Loaded query={query}>
      {(server) => <ServerDetails key={server.name} server={server} environment={environment} choice={choice} />}
    </Loaded>
  );
}

interface Props {
  server: Schema<"Server">;
  /** The environment from which a project's server is seen, and the control that chooses it. */
  environment?: string;
  choice: ReactNode;
}

function ServerDetails({ server, environment, choice }: Props) {
  const servers = serversIn(server);
  const denied = useEditDenial(server);
  const { form, onAccepted } = useRulesForm({
    initial: draftOf(server),
    revision: server.revision,
    save: (draft, headers) => servers.replace(server.name, specOf(draft), headers),
  });
  const { test, run, denied: testDenied } = useServerTest(server, environment);
  return (
    <>
      <ServerHeader server={server} denied={denied} />
      <Stack>
        {lacksTrust(server) && <UntrustedNotice server={server} />}
        <ReadinessNotices
          server={server}
          except={lacksTrust(server) ? ["untrusted", "sign_in_required"] : ["sign_in_required"]}
        />
        {server.scope === "project" && !denied && <UnusedNotice server={server} />}
        <HealthNotice name={server.name} health={server.health} besideTest />
        <WarningNotices warnings={server.warnings} />
        <ServerDrifts server={server} onAccepted={onAccepted} />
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
            title="Connection test"
            description={server.readiness?.overlaid && "A test sends the overlay's values, shown below, as tasks do."}
            actions={
              <>
                {choice}
                <ActionButton size="xs" denied={testDenied} loading={test.isPending} onClick={run}>
                  Test connection
                </ActionButton>
              </>
            }
          >
            <TestOutcome
              test={test}
              last={server.lastTest}
              tested={{ server, target: serverTarget(server, environment), retest: run }}
            />
          </Section>
        </SimpleGrid>
        <OverlaySection server={server} />
        {isHosted(server) && <ProcessesSection server={server} />}
        <ToolsSection server={server} form={form} tools={test.data?.ok ? test.data.tools : undefined} denied={denied} />
        {server.delivery === "gateway" && <CallsSection server={server} />}
        <UsesSection server={server} />
      </Stack>
    </>
  );
}
