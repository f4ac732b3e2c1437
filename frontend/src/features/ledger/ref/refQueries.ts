import { useQuery } from "@tanstack/react-query";
import { attachedPackages } from "@/api/attachments";
import { allPages, bodyOf, client } from "@/api/client";
import { serversIn } from "@/api/servers";
import type { PageQuery, Schema } from "@/api/types";
import { sameName } from "@/lib/names";

/** A ref, and whose view of it is resolved. */
export interface RefView {
  project: string;
  ref: string;
  environment: string;
  agent?: Schema<"Agent">;
  hostEnv?: string;
}

/** How a ref resolves, and its binding. Either may be absent, so they are searched for and not fetched. */
export function useRefDetails(view: RefView, withBinding: boolean) {
  const { project, ...query } = view;
  const { ref } = view;
  const request = { params: { path: { project }, query } };
  const bindings = (page: PageQuery) =>
    client.GET("/projects/{project}/bindings", { params: { path: { project }, query: { ...page, q: ref } } });
  return useQuery({
    queryKey: ["ref", view],
    async queryFn() {
      const [ledger, similar] = await Promise.all([
        bodyOf(client.GET("/projects/{project}/ledger", request)),
        withBinding ? allPages(bindings) : [],
      ]);
      const entry = ledger.items[0] ?? (await bodyOf(client.GET("/projects/{project}/ref-choices", request))).items[0];
      return { entry, binding: similar.find((binding) => sameName(binding.ref, ref)) };
    },
  });
}

/** Every server that a binding may choose: the project's, the templates of its packages, and the platform's. */
export function useTargets(project: string) {
  return useQuery({
    queryKey: ["targets", project],
    async queryFn() {
      const attached = await attachedPackages(project);
      const collections = [
        serversIn({ scope: "project", project }),
        ...attached.map(({ name, version }) => serversIn({ scope: "package", package: name, version })),
        serversIn({ scope: "platform" }),
      ];
      return (await Promise.all(collections.map(({ page }) => allPages(page)))).flat();
    },
  });
}

export function targetKey(target: Schema<"Target">): string {
  return [target.scope, target.package, target.name.toLowerCase()].join("/");
}

export function targetOf({ scope, name, package: from }: Schema<"Target">): Schema<"Target"> {
  return { scope, name, package: from };
}
