import { Box } from "@mantine/core";
import type { Schema } from "@/api/types";
import { TransportBadge } from "@/components/Badge";
import { Facts } from "@/components/Facts";
import { Mono } from "@/components/Mono";
import { deniedFact } from "@/components/tools/ruleFacts";
import { count, revealHidden, shellWord } from "@/lib/format";
import { accountLabels, paramLines } from "@/lib/oauth";
import { describeValue } from "@/lib/rows";
import { isDirect, isHosted } from "@/lib/serverSpec";

/** The command line or URL of a server. */
export function addressOf({ url, command = "", args = [] }: Schema<"Definition">): string {
  return revealHidden(url ?? [command, ...args].map(shellWord).join(" "));
}

function rowLines(rows: Schema<"Row">[] = [], label: (name: string) => string) {
  if (rows.length === 0) return undefined;
  return rows.map((row) => (
    <div key={row.name} style={{ whiteSpace: "pre-wrap" }}>
      <Mono c="dimmed">{label(row.name)}</Mono>
      <Mono>{describeValue(row)}</Mono>
    </div>
  ));
}

function certificates(pem: string | undefined) {
  if (!pem) return undefined;
  // The count tells a reviewer of any that are scrolled out of sight.
  return (
    <>
      {count(pem.split("-----BEGIN CERTIFICATE-----").length - 1, "certificate")}
      <Box
        component="pre"
        tabIndex={0}
        m={0}
        mt={4}
        p={8}
        mah={96}
        bdrs={8}
        bg="var(--sunken)"
        fz="xs"
        style={{ overflow: "auto" }}
      >
        <Mono>{revealHidden(pem.replaceAll("\r\n", "\n"))}</Mono>
      </Box>
    </>
  );
}

function oauthFacts({ account, clientId, clientSecret, issuer, scopes, resource, params }: Schema<"OAuth">) {
  const exact = (text?: string) =>
    text && <Mono style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>{revealHidden(text)}</Mono>;
  return {
    OAuth: accountLabels[account || "personal"],
    "Client ID": exact(clientId),
    "Client secret": exact(clientSecret && describeValue(clientSecret)),
    Issuer: exact(issuer),
    Scopes: exact(scopes?.join(" ")),
    Resource: exact(resource),
    Parameters: exact(paramLines(params).join("\n")),
  };
}

function deliveryOf(definition: Schema<"Definition">): string {
  if (isHosted(definition)) return "Hosted: Loadout runs it, and its credentials stay out of the task";
  if (!isDirect(definition)) return "Through the gateway";
  return `${definition.transport === "stdio" ? "In the task, which" : "Direct: the task"} holds its credentials`;
}

const seconds = (amount: number | undefined) => (amount ? `${amount.toLocaleString("en")} s` : undefined);

type Settings = Pick<Schema<"ServerSpec">, "startupTimeoutSeconds" | "toolTimeoutSeconds" | "deniedTools" | "projects">;

/** Everything that trust approves, with references shown as references, and then the server's limits. */
export function DefinitionFacts({
  definition,
  more,
}: {
  definition: Schema<"Definition"> & Settings;
  more?: Parameters<typeof Facts>[0]["facts"];
}) {
  const { transport, cwd, bearerTokenEnv, tls, oauth } = definition;
  const stdio = transport === "stdio";
  return (
    <Facts
      facts={{
        Transport: <TransportBadge server={definition} />,
        [stdio ? "Command" : "URL"]: <Mono>{addressOf(definition)}</Mono>,
        "Working folder": cwd && <Mono>{revealHidden(cwd)}</Mono>,
        Variables: rowLines(definition.variables, (name) => `{${name}} = `),
        "Environment variables": rowLines(definition.env, (name) => `${name}=`),
        Headers: rowLines(definition.headers, (name) => `${name}: `),
        "Bearer token env": bearerTokenEnv && <Mono>{bearerTokenEnv}</Mono>,
        ...(oauth && oauthFacts(oauth)),
        "Private CA": certificates(tls?.ca),
        "Client certificate": certificates(tls?.cert),
        "Client key": tls?.key && <Mono>{describeValue(tls.key)}</Mono>,
        Delivery: deliveryOf(definition),
        "Offered to": definition.projects?.join(", "),
        "Denied tools": deniedFact(definition.deniedTools),
        "Startup timeout": seconds(definition.startupTimeoutSeconds),
        "Tool timeout": seconds(definition.toolTimeoutSeconds),
        ...more,
      }}
    />
  );
}
