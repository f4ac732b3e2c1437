import { Text } from "@mantine/core";
import { useImpact } from "@/api/servers";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { count } from "@/lib/format";

const mostNamed = 8;

/** Who would miss a server, and which server would take over. */
export function ImpactSummary({ server }: { server: Schema<"Server"> }) {
  return (
    <Loaded query={useImpact(server)}>
      {({ uses, successor }) => {
        const projects = [...new Set(uses.map((use) => use.project))];
        const others = projects.length > mostNamed ? ` and ${count(projects.length - mostNamed, "other project")}` : "";
        return (
          <Text inherit>
            Running tasks are unaffected.{" "}
            {projects.length > 0 && `It is used in ${projects.slice(0, mostNamed).join(", ")}${others}. `}
            {successor ? (
              <b>{`The ${successor.scope} server ${successor.name} takes over.`}</b>
            ) : (
              "No other server takes over."
            )}
          </Text>
        );
      }}
    </Loaded>
  );
}
