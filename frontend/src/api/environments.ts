import { client, type Precondition } from "./client";
import type { Schema } from "./types";

export function saveEnvironment(project: string, body: Schema<"EnvironmentSpec">, headers: Precondition) {
  return client.PUT("/projects/{project}/environments/{environment}", {
    params: { path: { project, environment: body.name } },
    body,
    headers,
  });
}

/** The environment to show until one is chosen. A user may be unable to see the default one, or it may be gone. */
export function usualEnvironment(environments: Schema<"Environment">[] = []): string | undefined {
  return (environments.find(({ name }) => name === "default") ?? environments[0])?.name;
}
