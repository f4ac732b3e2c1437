import { bodyOf, client, type Precondition } from "./client";
import type { Schema } from "./types";

interface BindingPath {
  project: string;
  ref: string;
}

export const bindingRoute = "/projects/{project}/bindings/{ref}";

export function saveBinding({ project, ref }: BindingPath, body: Schema<"BindingSpec">, headers: Precondition) {
  return bodyOf(client.PUT(bindingRoute, { params: { path: { project, ref } }, body, headers }));
}

export function bindingWarnings({ project, ref }: BindingPath, body: Schema<"BindingSpec">) {
  return bodyOf(client.POST(`${bindingRoute}/warnings`, { params: { path: { project, ref } }, body }));
}
