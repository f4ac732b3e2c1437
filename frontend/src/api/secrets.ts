import { queryOptions, useQuery } from "@tanstack/react-query";
import { showsSecrets } from "@/lib/pageNeeds";
import { holds } from "@/lib/permissions";
import { absent, allPages, bodyOf, client, ifMatch, type Precondition } from "./client";
import { fieldError, hasStatus } from "./problem";
import { useEnvironments } from "./queries";
import type { PageQuery, Schema } from "./types";

export interface SecretPath {
  project: string;
  environment: string;
  name: string;
}

export type SecretPlace = Omit<SecretPath, "name">;

export function listSecrets(path: SecretPlace, query: PageQuery) {
  return client.GET("/projects/{project}/environments/{environment}/secrets", { params: { path, query } });
}

export function deleteSecret(path: SecretPath, headers: Precondition, dryRun?: boolean) {
  return client.DELETE("/projects/{project}/environments/{environment}/secrets/{name}", {
    params: { path, query: { dryRun } },
    headers,
  });
}

export function saveSecret(path: SecretPath, body: Schema<"SecretInput">, headers: Precondition) {
  return bodyOf(
    client.PUT("/projects/{project}/environments/{environment}/secrets/{name}", { params: { path }, body, headers }),
  );
}

/** Stores a new secret. It never replaces the value of one that has the same name. */
export async function createSecret(path: SecretPath, body: Schema<"SecretInput">) {
  if (!path.name) throw fieldError("name", "give the secret a name");
  try {
    return await saveSecret(path, body, ifMatch(absent));
  } catch (error) {
    throw hasStatus(error, 412)
      ? fieldError("name", `there is already a secret ${path.name}; choose another name`)
      : error;
  }
}

export function secretsQuery(project: string, environments: string[]) {
  return queryOptions({
    queryKey: ["all-secrets", project, environments],
    async queryFn() {
      const lists = environments.map((environment) => allPages((page) => listSecrets({ project, environment }, page)));
      return (await Promise.all(lists)).flat();
    },
  });
}

/** An environment's secrets or, without one, those of all of the project's environments, where the user sees them. */
export function useSecrets(project: string, environment?: string) {
  const readable = useEnvironments(project).data?.filter(
    (candidate) => (!environment || candidate.name === environment) && holds(candidate, ...showsSecrets),
  );
  return useQuery({ ...secretsQuery(project, readable?.map(({ name }) => name) ?? []), enabled: !!readable });
}
