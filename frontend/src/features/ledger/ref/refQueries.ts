import { useQuery } from "@tanstack/react-query";
import { attachedPackages } from "@/api/attachments";
import { allPages, client } from "@/api/client";
import { serversIn } from "@/api/servers";
import type { PageQuery, Schema } from "@/api/types";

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
  const { project, ref, ...query } = view;
  const named = <Item extends { ref: string }>(items: Item[]) =>
    items.find((item) => item.ref.toLowerCase() === ref.toLowerCase());
  const params = (page: PageQuery) => ({ params: { path: { project }, query: { ...query, ...page, q: ref } } });
  return useQuery({
    queryKey: ["ref", view],
    async queryFn() {
      const [ledger, bindings] = await Promise.all([
        allPages((page) => client.GET("/projects/{project}/ledger", params(page))),
        !withBinding
          ? []
          : allPages((page) =>
              client.GET("/projects/{project}/bindings", { params: { path: { project }, query: { ...page, q: ref } } }),
            ),
      ]);
      const entry =
        named(ledger) ?? named(await allPages((page) => client.GET("/projects/{project}/ref-choices", params(page))));
      return { entry, binding: named(bindings) };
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
