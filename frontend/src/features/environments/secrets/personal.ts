import { client, type Precondition } from "@/api/client";
import type { SecretPath } from "@/api/secrets";
import type { Schema } from "@/api/types";

const route = "/projects/{project}/environments/{environment}/secrets/{name}/personal";

export function savePersonal(path: SecretPath, body: Schema<"PersonalInput">, headers: Precondition) {
  return client.PUT(route, { params: { path }, body, headers });
}

export function removePersonal(path: SecretPath, headers: Precondition, dryRun?: boolean) {
  return client.DELETE(route, { params: { path, query: { dryRun } }, headers });
}
