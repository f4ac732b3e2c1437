import { bodyOf, client, ifMatch } from "@/api/client";
import { saveEnvironment } from "@/api/environments";
import { withNewSecrets } from "@/api/review";
import { createSecret, deleteSecret } from "@/api/secrets";
import { serversIn } from "@/api/servers";
import { homeFor, type Item, withoutCredentials } from "./plan";
import type { Destination } from "./useDestination";

/** Saves one server with its secrets. If the server is refused, no secret is left behind. */
export async function saveItem(item: Item, { home, secretHome }: Destination) {
  const { spec, secrets } = withoutCredentials(item, !!secretHome);
  const place = { project: home.project ?? "", environment: secretHome?.name ?? "" };
  const created: string[] = [];
  try {
    for (const { name, value } of secrets) {
      await createSecret({ ...place, name }, { value });
      created.push(name);
    }
    // A new platform server waits for "Trust and enable", whatever the file said.
    const server = home.scope === "platform" ? { ...spec, enabled: false } : spec;
    return await withNewSecrets(created, () => serversIn(homeFor(spec, home)).create(server));
  } catch (error) {
    await Promise.allSettled(created.map((name) => deleteSecret({ ...place, name }, {})));
    throw error;
  }
}

/** Makes an environment ask for the servers that had to go to its project. */
export async function askFor(project: string, name: string, refs: string[]) {
  const environment = await bodyOf(
    client.GET("/projects/{project}/environments/{environment}", { params: { path: { project, environment: name } } }),
  );
  const { required = [], additional = [], revision } = environment;
  const added = refs.filter((ref) => !required.includes(ref) && !additional.includes(ref));
  await saveEnvironment(project, { ...environment, additional: [...additional, ...added] }, ifMatch(revision));
}
