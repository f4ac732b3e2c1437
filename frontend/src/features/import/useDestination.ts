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
  const home: Home = { scope: project ? (environment ? "environment" : "project") : "platform", project, environment };
  const secretHome = environments.find(
    ({ name }) => name === (environment ?? secretsIn ?? usualEnvironment(environments)),
  );
  return {
    home,
    environments,
    /** The environment that credentials are stored in, if the user may store any. */
    secretHome: denial(secretHome, "environments:secrets") ? undefined : secretHome,
    denied: useServerDenial(home),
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
