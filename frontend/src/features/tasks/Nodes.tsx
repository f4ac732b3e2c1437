import { Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { type Column, DataTable } from "@/components/DataTable";
import { Mono } from "@/components/Mono";
import { Section } from "@/components/Section";

type Node = [name: string, refs: string[]];

function names(list: string[]) {
  if (list.length > 0) return <Mono>{[...new Set(list)].join(", ")}</Mono>;
  return (
    <Text inherit c="dimmed">
      None
    </Text>
  );
}

/** What each enabled node of a snapshot's flow gets. */
export function Nodes({ snapshot: { flow, nodes, servers, secrets } }: { snapshot: Schema<"Snapshot"> }) {
  const secretsOf = new Map(servers.map(({ ref, secrets = [] }) => [ref, secrets.map(({ name }) => name)]));
  const columns: Column<Node>[] = [
    { header: "Node", cell: ([name]) => name },
    { header: "Servers", cell: ([, refs]) => names(refs) },
    { header: "Their secrets", cell: ([, refs]) => names(refs.flatMap((ref) => secretsOf.get(ref) ?? [])) },
  ];
  const variables = secrets.map(({ exposeAs }) => exposeAs).join(", ");
  const description = [
    `Each enabled node of ${flow} has a token that opens only its own servers.`,
    "It can read a server's secrets only if that server is direct.",
    variables && `Every node also gets the secrets ${variables}.`,
  ];
  return (
    <Section plain title="Nodes" description={description.join(" ")}>
      <DataTable noun="nodes" items={Object.entries(nodes)} columns={columns} rowKey={([name]) => name} />
    </Section>
  );
}
