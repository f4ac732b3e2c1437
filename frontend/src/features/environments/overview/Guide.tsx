import { Button } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { api } from "@/api/client";
import { type SecretPlace, useSecrets } from "@/api/secrets";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConnectButton } from "@/components/connection/ConnectButton";
import { FirstSteps } from "@/components/FirstSteps";
import { LinkButton } from "@/components/PageLink";
import { TestButton } from "@/components/server/TestButton";
import { WarningNotices } from "@/components/WarningNotices";
import { serverTarget } from "@/lib/connecting";
import { needsSignIn } from "@/lib/oauth";
import { paths } from "@/lib/paths";
import { holds } from "@/lib/permissions";
import { namesSecret } from "@/lib/rows";
import { CredentialDialog, ServerDialog } from "./dialogs";
import { runSectionId } from "./RunSection";
import { homeOf, type Loadout } from "./useLoadout";

/** Leads whoever can set an environment up through the first steps, until a task has been launched in the project. */
export function Guide({ environment, loadout }: { environment: Schema<"Environment">; loadout: Loadout }) {
  const { project } = environment;
  const [hidden, setHidden] = useLocalStorage({
    key: "loadout-guide-hidden",
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const able =
    holds(environment, "environments:mcp-servers") &&
    holds(environment, "environments:secrets") &&
    holds(environment, "tasks:create");
  const tasks = api.useQuery(
    "get",
    "/tasks",
    { params: { query: { project, limit: 1 } } },
    { enabled: able && !hidden },
  );
  if (hidden || tasks.data?.items.length !== 0) return null;

  const home = homeOf(environment);
  const server = loadout.own[0];
  const done = {
    project: true,
    server: loadout.own.length + loadout.entries.length > 0,
    secret: loadout.own.some((own) => (needsSignIn(own) ? own.connection : namesSecret(own))),
    test: [...loadout.own, ...loadout.entries].some(({ lastTest }) => lastTest?.ok),
  };
  const next = done.test || (done.server && !server) ? "run" : done.secret ? "test" : done.server ? "secret" : "server";
  const look = (step: string) => ({ size: "xs", variant: step === next ? "filled" : "default" });
  const showCommand = () => document.getElementById(runSectionId)?.querySelector("button")?.focus();
  return (
    <FirstSteps
      done={done}
      actions={
        <Button size="compact-sm" variant="subtle" color="gray" onClick={() => setHidden(true)}>
          Hide
        </Button>
      }
      controls={{
        server: !done.server && (
          <>
            <LinkButton to={paths.import(home)} size="xs">
              Import a file
            </LinkButton>
            <ActionButton {...look("server")} dialog={(close) => <ServerDialog home={home} onClose={close} />}>
              Add a server
            </ActionButton>
          </>
        ),
        secret:
          server &&
          !done.secret &&
          (needsSignIn(server) ? (
            <ConnectButton {...look("secret")} target={serverTarget(server)} />
          ) : (
            <ActionButton {...look("secret")} dialog={(close) => <CredentialDialog server={server} onClose={close} />}>
              Add a credential
            </ActionButton>
          )),
        test: server && (
          <TestButton
            {...look("test")}
            name={server.name}
            tested={{ server, target: serverTarget(server) }}
            details={paths.server(home, server.name)}
            run={() => serversIn(home).test(server.name)}
          />
        ),
        run: done.server && (
          <Button {...look("run")} onClick={showCommand}>
            Show the command
          </Button>
        ),
      }}
    >
      {done.secret && <SecretWarnings project={project} environment={environment.name} />}
    </FirstSteps>
  );
}

function SecretWarnings({ project, environment }: SecretPlace) {
  return useSecrets(project, environment).data?.map(({ name, warnings }) => (
    <WarningNotices
      key={name}
      warnings={warnings}
      action={
        <LinkButton to={paths.secrets(project, environment, { q: name })} size="xs">
          Open {name}
        </LinkButton>
      }
    />
  ));
}
