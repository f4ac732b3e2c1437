import { useEnvironment, useMe, useProject } from "@/api/queries";
import type { Home } from "@/api/types";
import { denial } from "@/lib/permissions";

/** Why the user may not manage a collection's servers, or undefined if they may. */
export function useServerDenial(home: Home): string | undefined {
  const me = useMe();
  const project = useProject(home.scope === "project" ? home.project : undefined);
  const environment = useEnvironment(home.project, home.scope === "environment" ? home.environment : undefined);
  return {
    environment: denial(environment.data, "environments:mcp-servers"),
    project: denial(project.data, "projects:admin"),
    platform: denial(me, "catalog:manage"),
    package: denial(me, "packages:manage"),
  }[home.scope];
}
