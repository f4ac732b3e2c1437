import type { Schema } from "@/api/types";
import { TransportBadge } from "@/components/Badge";
import { Facts } from "@/components/Facts";
import { Mono } from "@/components/Mono";
import { revealHidden, shellWord } from "@/lib/format";
import { describeValue } from "@/lib/rows";

/** The command line or URL of a server. */
export function addressOf({ url, command = "", args = [] }: Schema<"Definition">): string {
  return revealHidden(url ?? [command, ...args].map(shellWord).join(" "));
}

function rowLines(rows: Schema<"Row">[] = [], separator: string) {
  if (rows.length === 0) return undefined;
  return rows.map((row) => (
    <div key={row.name} style={{ whiteSpace: "pre-wrap" }}>
      <Mono c="dimmed">{row.name + separator}</Mono>
      <Mono>{describeValue(row)}</Mono>
    </div>
  ));
}

/** Everything that trust approves, with references shown as references. */
export function DefinitionFacts({
  definition,
  more,
}: {
  definition: Schema<"Definition">;
  more?: Parameters<typeof Facts>[0]["facts"];
}) {
  const { transport, bearerTokenEnv, delivery } = definition;
  const stdio = transport === "stdio";
  return (
    <Facts
      facts={{
        Transport: <TransportBadge transport={transport} />,
        [stdio ? "Command" : "URL"]: <Mono>{addressOf(definition)}</Mono>,
        Variables: rowLines(definition.env, "="),
        Headers: rowLines(definition.headers, ": "),
        "Bearer token": bearerTokenEnv && <Mono>{bearerTokenEnv}</Mono>,
        Delivery: stdio || delivery === "direct" ? "Direct: the task holds its credentials" : "Through the gateway",
        ...more,
      }}
    />
  );
}
