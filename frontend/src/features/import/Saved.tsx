import { Anchor, Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { Link } from "react-router";
import { savePersonal } from "@/api/personal";
import { type SecretPath, saveSecret } from "@/api/secrets";
import { serverQuery } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { CopyBlock } from "@/components/CopyBlock";
import { ConnectButton } from "@/components/connection/ConnectButton";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { LinkButton } from "@/components/PageLink";
import { Panel } from "@/components/Section";
import { SecretValueInput } from "@/components/secret/SecretValueInput";
import { WarningNotices } from "@/components/WarningNotices";
import { useForm } from "@/hooks/useForm";
import { useShowMore } from "@/hooks/useShowMore";
import { connecting, serverTarget } from "@/lib/connecting";
import { count } from "@/lib/format";
import { mayWantOAuth } from "@/lib/oauth";
import { listOf, paths } from "@/lib/paths";
import { holds } from "@/lib/permissions";
import { useDestination } from "./useDestination";
import type { Result } from "./useResult";

type Outcome = Schema<"ImportOutcome">;

interface Props {
  result: Result;
  onChange: (result: Result) => void;
  onAnother: () => void;
}

/** What an import saved, and what still stands between each server and a task. */
export function Saved({ result, onChange, onAnother }: Props) {
  const { outcomes, supplied, tried } = result;
  const { home, environment } = useDestination();
  const connected = useConnected(outcomes.filter(({ server }) => tried.includes(server.name)));
  const isOpen = ({ code, subject = "" }: Schema<"Reason">, server: string) =>
    code !== "target_disabled" &&
    !(code === "secret_missing" && supplied.includes(subject)) &&
    !(code === "sign_in_required" && connected.includes(server));
  const current = outcomes.map((outcome) => ({
    ...outcome,
    reasons: outcome.reasons.filter((reason) => isOpen(reason, outcome.server.name)),
  }));
  const [shown, showMore] = useShowMore(current);
  const waiting = current.filter(({ reasons }) => reasons.length > 0).length;
  const elsewhere = environment && environment.name !== "default" ? ` -e ${environment.name}` : "";
  return (
    <Stack>
      <Notice role="status" tone={waiting > 0 ? "info" : "good"} title={`Saved ${count(outcomes.length, "server")}`}>
        {waiting > 0 && `${count(waiting, "server needs", "servers need")} what is shown below.`}
      </Notice>
      {shown.map((outcome) => (
        <SavedCard
          key={outcome.server.name}
          outcome={outcome}
          environment={environment}
          supplied={supplied}
          connected={connected.includes(outcome.server.name)}
          onSupplied={(secret) => onChange({ ...result, supplied: [...supplied, secret] })}
          onConnect={() => onChange({ ...result, tried: [...tried, outcome.server.name] })}
        />
      ))}
      {showMore}
      {outcomes.some(({ asked }) => asked) ? (
        <Stack gap={6}>
          <Text size="sm">To give an agent these servers:</Text>
          <CopyBlock label="the command">{`loadout exec -p ${home.project}${elsewhere} -- claude`}</CopyBlock>
        </Stack>
      ) : (
        <Notice>A task gets these servers when its environment, flow, profile or launch names them.</Notice>
      )}
      <Group>
        <LinkButton to={listOf(home).to} variant="filled">
          Done
        </LinkButton>
        <Button variant="default" onClick={onAnother}>
          Import another file
        </Button>
      </Group>
    </Stack>
  );
}

/** The names of those servers that have a sign-in now. */
function useConnected(outcomes: Outcome[]): string[] {
  const queries = outcomes.map(({ home, server }) => serverQuery(home, server.name));
  return useQueries({ queries }).flatMap(({ data }) => (data?.connection?.status === "connected" ? data.name : []));
}

interface CardProps {
  outcome: Outcome;
  environment?: Schema<"Environment">;
  /** The secrets that have been given a value on this page. */
  supplied: string[];
  connected: boolean;
  onSupplied: (secret: string) => void;
  onConnect: () => void;
}

function SavedCard({ outcome, environment, supplied, connected, onSupplied, onConnect }: CardProps) {
  const { server, home, status, reasons, values, warnings, notes } = outcome;
  const page = paths.server(home, server.name);
  const target = serverTarget({ ...home, name: server.name }, environment?.name);
  const open = (
    <LinkButton to={page} size="xs">
      Open the server
    </LinkButton>
  );
  function testAndConnect() {
    onConnect();
    connecting.begin({ target, turnOn: "ifAsked" });
  }
  const connect = (
    <Button size="xs" variant="default" onClick={testAndConnect}>
      Connect
    </Button>
  );
  function remedy({ code, subject: name = "" }: Pick<Schema<"Reason">, "code" | "subject">) {
    if (code === "sign_in_required") {
      return <ConnectButton target={target} shared={name === "shared"} onConnect={onConnect} />;
    }
    if (code !== "secret_missing" || !environment) return open;
    const dialog = (close: () => void) => (
      <ValueDialog environment={environment} name={name} onSaved={() => onSupplied(name)} onClose={close} />
    );
    return (
      <ActionButton size="xs" variant="default" dialog={dialog}>
        Set the value
      </ActionButton>
    );
  }
  return (
    <Panel p="md">
      <Stack role="group" aria-label={server.name} gap="sm">
        <Group gap="xs">
          <Anchor component={Link} to={page} fw={600}>
            {server.name}
          </Anchor>
          <Text size="sm" c="dimmed" flex={1}>
            {status === "unchanged" ? "Already in" : "Saved to"} the {home.scope}
          </Text>
          {connected && <Badge tone="good">Connected</Badge>}
          {server.enabled === false ? (
            <Badge>Disabled</Badge>
          ) : (
            <Badge dot tone={reasons.length > 0 ? "warn" : "good"}>
              {reasons.length > 0 ? "Not ready" : "Ready"}
            </Badge>
          )}
        </Group>
        {notes
          .filter(({ code }) => code === "unfinished")
          .map(({ message }) => (
            <Notice key={message} tone="warn" action={open}>
              {message}
            </Notice>
          ))}
        {reasons.map((reason) => (
          <Notice key={reason.message} tone="warn" title={reason.message} action={remedy(reason)}>
            {reason.code !== "secret_missing" && reason.remedy}
          </Notice>
        ))}
        {!connected && values.length === 0 && mayWantOAuth(server) && (
          <Notice action={connect}>
            The file has no credential for it. Connect tests it, and turns OAuth on if it asks for a sign-in.
          </Notice>
        )}
        <WarningNotices warnings={warnings} />
        {values.map(({ id, field, kept, secret, optional, ignored, message }) => {
          if (kept && warnings.some((warning) => warning.field === field)) return null;
          if (!secret || ignored) return <Notice key={id}>{message}</Notice>;
          if (!optional || status !== "new" || supplied.includes(secret)) return null;
          return (
            <Notice key={id} action={remedy({ code: "secret_missing", subject: secret })}>
              {message} The server also starts without it.
            </Notice>
          );
        })}
      </Stack>
    </Panel>
  );
}

interface DialogProps {
  environment: Schema<"Environment">;
  name: string;
  onSaved: () => void;
  onClose: () => void;
}

function ValueDialog({ environment, name, onSaved, onClose }: DialogProps) {
  const path: SecretPath = { project: environment.project, environment: environment.name, name };
  const form = useForm({
    initial: { value: "", shared: !holds(environment, "tasks:create") },
    async save({ value, shared }) {
      await (shared ? saveSecret : savePersonal)(path, { value }, {});
    },
    onSaved,
  });
  return (
    <FormDialog title={`Set ${name}`} form={form} onClose={onClose}>
      <SecretValueInput
        label="Value"
        data-autofocus
        value={form.values.value}
        error={form.error("value")}
        onChange={(value) => form.set({ value })}
      />
      <Checkbox
        label={`Share it with everyone in ${environment.name}`}
        description="Otherwise it is your own, and each person sets theirs."
        checked={form.values.shared}
        onChange={(event) => form.set({ shared: event.currentTarget.checked })}
      />
    </FormDialog>
  );
}
