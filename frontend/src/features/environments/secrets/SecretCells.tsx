import { Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ifMatch } from "@/api/client";
import { savePersonal } from "@/api/personal";
import type { SecretPlace } from "@/api/secrets";
import { saveSecret } from "@/api/secrets";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { IfMayOpen, PageLink } from "@/components/PageLink";
import { ProblemNotice } from "@/components/ProblemNotice";
import { WarningNotices } from "@/components/WarningNotices";
import { destinationLabel } from "@/lib/labels";
import { paths } from "@/lib/paths";
import { servedForAllProjects } from "./allProjects";

interface Props {
  secret: Schema<"Secret">;
  place: SecretPlace;
}

const none = (
  <Text span inherit c="dimmed">
    None yet
  </Text>
);

export function ValueCell({ secret }: Pick<Props, "secret">) {
  const mine = secret.personal ? "Mine is set" : servedForAllProjects(secret) && "Mine, for all projects";
  return (
    <Group gap={6}>
      {secret.hasValue ? (
        <Badge>Shared, version {secret.version}</Badge>
      ) : (
        <Badge tone={mine ? "neutral" : "warn"}>Each user's own</Badge>
      )}
      {mine && <Badge tone="info">{mine}</Badge>}
      <WarningNotices warnings={secret.warnings} />
    </Group>
  );
}

export function DestinationsCell({ secret, place, denied }: Props & { denied?: string }) {
  const { name, destinations, pendingDestinations, personal, revision } = secret;
  const path = { ...place, name };
  const approve = useMutation({
    mutationFn: (destination: string) =>
      saveSecret(path, { destinations: [...destinations, destination] }, ifMatch(revision)),
  });
  const confirm = useMutation({
    mutationFn: (destination: string) =>
      savePersonal(
        path,
        { destinations: [...(personal?.destinations ?? []), destination] },
        ifMatch(personal?.revision),
      ),
  });
  const waiting = [
    ...pendingDestinations.map((destination) => ({
      destination,
      verb: "Approve",
      what: "Waits for approval",
      write: approve,
      denied,
    })),
    ...(personal?.pendingDestinations ?? []).map((destination) => ({
      destination,
      verb: "Confirm",
      what: "Send your own value here?",
      write: confirm,
      denied: undefined,
    })),
  ];
  if (destinations.length + waiting.length === 0) return none;
  return (
    <Stack gap={4}>
      {destinations.map((destination) => (
        <div key={destination}>{destinationLabel(destination)}</div>
      ))}
      {waiting.map(({ destination, verb, what, write, denied }) => (
        <Notice key={verb + destination} tone="warn" title={what}>
          <Stack gap={6} align="flex-start">
            {destination === "task" ? (
              "The task itself: anyone who can launch could read it."
            ) : (
              <Mono>{destinationLabel(destination)}</Mono>
            )}
            <ActionButton
              size="xs"
              variant="default"
              aria-label={`${verb} ${destination}`}
              denied={denied}
              loading={write.isPending}
              onClick={() => write.mutate(destination)}
            >
              {verb}
            </ActionButton>
          </Stack>
        </Notice>
      ))}
      <ProblemNotice error={approve.error ?? confirm.error} />
    </Stack>
  );
}

export function UsedByCell({ secret, place }: Props) {
  if (secret.usedBy.length === 0) return secret.exposeAs ? "Its variable" : none;
  return secret.usedBy.map(({ kind, name }) => (
    <div key={kind + name}>
      <PageLink
        to={
          kind === "binding"
            ? paths.ledger(place.project, { environment: place.environment, ref: name })
            : paths.server({ ...place, scope: kind === "project-server" ? "project" : "environment" }, name)
        }
      >
        {name}
        {kind === "binding" && " (overlay)"}
      </PageLink>
    </div>
  ));
}

/** Leads to who had a secret, and from there to revoking those tasks. */
export function TasksLink({ secret, place }: Props) {
  const to = paths.tasks({ ...place, secret: secret.name });
  return (
    <IfMayOpen to={to}>
      <div>
        <PageLink to={to} size="xs">
          Tasks that had it
        </PageLink>
      </div>
    </IfMayOpen>
  );
}
