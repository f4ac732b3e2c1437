import { Text } from "@mantine/core";
import { useImpact } from "@/api/servers";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { firstFew } from "@/lib/format";

/** Who would miss a server, and which server would take over. */
export function ImpactSummary({ server }: { server: Schema<"Server"> }) {
  return (
    <Loaded query={useImpact(server)}>
      {({ uses, successor }) => {
        const projects = [...new Set(uses.map((use) => use.project))];
        return (
          <Text inherit>
            {projects.length > 0 && `It is used in ${firstFew(projects, 8)}. `}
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
