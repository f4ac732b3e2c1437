import type { Schema } from "@/api/types";
import { Account } from "@/components/connection/Account";
import { ConnectButton } from "@/components/connection/ConnectButton";
import { LinkButton } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { serverTarget } from "@/lib/connecting";
import { originOf } from "@/lib/oauth";
import { paths } from "@/lib/paths";

/** The sign-in that a server with OAuth uses for the viewer. */
export function AccountSection({ server, environment }: { server: Schema<"Server">; environment?: string }) {
  const { connection, project, name } = server;
  const shared = server.oauth?.account === "shared";
  const target = serverTarget(server, environment);
  if (shared && server.scope !== "environment") {
    const to = project && paths.ledger(project, { environment, ref: name });
    const ledger = to && (
      <LinkButton to={to} size="xs">
        Open in {environment}
      </LinkButton>
    );
    const description = "Each environment connects an account of its own, on this server's ref in the ledger.";
    return <Section title="OAuth connection" description={description} actions={ledger} />;
  }
  if (connection) {
    return (
      <Section title="OAuth connection">
        <Account connection={connection} target={target} />
      </Section>
    );
  }
  return (
    <Section
      title="OAuth connection"
      description={`${shared ? "This environment is" : "You are"} not connected. Only ${originOf(server.url)} will get the token.`}
      actions={<ConnectButton target={target} shared={shared} />}
    />
  );
}
