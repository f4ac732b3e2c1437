import { useEnvironment, useMe, useProject } from "@/api/queries";
import type { Home } from "@/api/types";
import { denial, managedWith } from "@/lib/permissions";

/** Why the user may not manage a collection's servers, or undefined if they may. */
export function useServerDenial(home: Home): string | undefined {
  const me = useMe();
  const project = useProject(home.scope === "project" ? home.project : undefined);
  const environment = useEnvironment(home.project, home.scope === "environment" ? home.environment : undefined);
  const holder = { environment: environment.data, project: project.data, platform: me, package: me }[home.scope];
  return denial(holder, managedWith[home.scope]);
}

/** Why the user may not change a saved server. */
export function useEditDenial(server: Home): string | undefined {
  const denied = useServerDenial(server);
  return server.scope === "package" ? "A published template cannot be changed. Edit it in Flow Studio." : denied;
}
