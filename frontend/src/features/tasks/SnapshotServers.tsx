import { Accordion, Group, Text } from "@mantine/core";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { Mono } from "@/components/Mono";
import { PageLink } from "@/components/PageLink";
import { Panel } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { Time } from "@/components/Time";
import { ruleFacts } from "@/components/tools/ruleFacts";
import { useShowMore } from "@/hooks/useShowMore";
import { paths } from "@/lib/paths";
import { isHosted } from "@/lib/serverSpec";
import classes from "./SnapshotServers.module.css";
import { ServerStateBadge } from "./serverStatus";

type Server = Schema<"ResolvedServer">;

export function pinLabel({ name, version, personal, allProjects }: Schema<"SecretPin">): string {
  return `${name} (${personal ? "personal, " : ""}${allProjects ? "for all projects, " : ""}version ${version})`;
}

function origin({ scope, name, package: inPackage, version }: Server): string {
  return scope === "package" ? `template ${name} of ${inPackage} ${version}` : `${scope} server ${name}`;
}

interface Props {
  snapshot: Schema<"Snapshot">;
  statuses?: Schema<"ServerStatus">[];
}

/** The servers of a snapshot. Each opens to show its whole definition and where it came from. */
export function SnapshotServers({ snapshot, statuses }: Props) {
  const [opened, setOpened] = useState<string[]>([]);
  const [shown, showMore] = useShowMore(snapshot.servers);
  if (shown.length === 0) {
    return (
      <Panel p="md" c="dimmed" fz="sm">
        No MCP servers.
      </Panel>
    );
  }
  return (
    <>
      <Panel style={{ overflow: "hidden" }}>
        <Accordion multiple value={opened} onChange={setOpened} transitionDuration={0} classNames={classes}>
          {shown.map((server) => (
            <Accordion.Item key={server.ref} value={server.ref}>
              <Accordion.Control>
                <Group component="span" gap="xs" pr="xs">
                  <Text span size="sm" fw={550}>
                    {server.ref}
                  </Text>
                  <Text span size="sm" c="dimmed" flex="1 1 11rem" miw={0}>
                    {server.via === "binding" ? "bound to" : "from"} {origin(server)}
                  </Text>
                  {server.delivery === "direct" && <Badge>Direct</Badge>}
                  {isHosted(server) && <Badge>Hosted</Badge>}
                  {server.limits && <Badge>Limited</Badge>}
                  {server.required && <Badge tone="info">Required</Badge>}
                  <ServerStateBadge status={statuses?.find(({ ref }) => ref === server.ref)} />
                </Group>
              </Accordion.Control>
              <Accordion.Panel>
                {opened.includes(server.ref) && <ServerFacts server={server} snapshot={snapshot} />}
              </Accordion.Panel>
            </Accordion.Item>
          ))}
        </Accordion>
      </Panel>
      {showMore}
    </>
  );
}

function ServerFacts({ server, snapshot: { project, environment } }: { server: Server; snapshot: Schema<"Snapshot"> }) {
  const { trust, secrets = [], overlaid = [] } = server;
  return (
    <DefinitionFacts
      definition={server}
      more={{
        ...ruleFacts(server),
        "Chosen by": (
          <Text inherit>
            {server.via === "binding" ? "The project's binding, to the " : "Precedence: the "}
            <PageLink to={paths.server({ project, environment, ...server }, server.name)}>{origin(server)}</PageLink>
          </Text>
        ),
        Overlaid: overlaid.length > 0 && <Mono>{overlaid.join(", ")}</Mono>,
        Secrets: secrets.map(pinLabel).join(", "),
        Trusted: trust && (
          <>
            By {trust.by}, <Time value={trust.at} />
          </>
        ),
      }}
    />
  );
}
