import { Stack } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { EnvironmentFrame } from "../EnvironmentFrame";
import { Guide } from "./Guide";
import { ReadinessSection } from "./ReadinessSection";
import { RunSection } from "./RunSection";
import { ServersSection } from "./ServersSection";
import { seesServers, useLoadout } from "./useLoadout";

export function OverviewPage() {
  return <EnvironmentFrame>{(environment) => <Overview environment={environment} />}</EnvironmentFrame>;
}

function Overview({ environment }: { environment: Schema<"Environment"> }) {
  return (
    <Loaded query={useLoadout(environment)}>
      {(loadout) => (
        <Stack>
          <Guide environment={environment} loadout={loadout} />
          {seesServers(environment) && <ServersSection environment={environment} loadout={loadout} />}
          <ReadinessSection environment={environment} loadout={loadout} />
          {environment.permissions.includes("tasks:create") && <RunSection environment={environment} />}
        </Stack>
      )}
    </Loaded>
  );
}
