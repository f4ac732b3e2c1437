import { useMemo } from "react";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments } from "@/api/queries";
import type { Home } from "@/api/types";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useServerDenial } from "@/hooks/useServerDenial";
import { denial } from "@/lib/permissions";

/** Where the servers and their secrets go, from the URL. */
export function useDestination() {
  const [project, setProject] = useSearchParam("project");
  const [environment, setEnvironment] = useSearchParam("environment");
  const [secretsIn, setSecretsIn] = useSearchParam("secretsIn");
  const { data: environments = [] } = useEnvironments(project);
  const home = useMemo(
    (): Home => ({ scope: project ? (environment ? "environment" : "project") : "platform", project, environment }),
    [project, environment],
  );
  const chosen = environments.find(({ name }) => name === (environment ?? secretsIn ?? usualEnvironment(environments)));
  return {
    home,
    environments,
    /** The environment that holds the secrets and asks for the servers. */
    environment: chosen,
    request: { scope: home.scope, project, environment: environment ?? chosen?.name },
    denied: useServerDenial(home),
    secretsDenied: chosen && denial(chosen, "environments:secrets"),
    setEnvironment,
    setSecretsIn,
    setProject(name: string | null) {
      setEnvironment(undefined);
      setSecretsIn(undefined);
      setProject(name);
    },
  };
}

export type Destination = ReturnType<typeof useDestination>;
