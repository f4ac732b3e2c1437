import { useEnvironments, useMe, useProjects } from "@/api/queries";
import { needOf } from "@/lib/pageNeeds";
import { denial, type Holder, holds } from "@/lib/permissions";

type Access =
  | { state: "open" | "pending" }
  /** The user's lists lack its place, or could not be read. Only the page itself can tell why. */
  | { state: "unlisted" }
  | { state: "denied"; why: string };

const noGrant = "You have no role yet. Ask a global admin, or an admin of a project.";

/** Whether the user can open an address. It asks for no more than it takes to know. */
export function usePageAccess(address: string): Access {
  const need = needOf(address);
  const me = useMe();
  const projects = useProjects();
  const project = projects.data?.find(({ name }) => name === need?.project);
  const suffices = (holder?: Holder) => holds(holder, ...(need?.anyOf ?? []));
  const restsOnEnvironments = need?.at === "environment" && !suffices(me) && !suffices(project);
  const environments = useEnvironments(restsOnEnvironments ? project?.name : undefined);

  if (!need) return { state: "open" };
  const { at, anyOf, environment } = need;
  if (!anyOf) return me.hasGrants ? { state: "open" } : { state: "denied", why: noGrant };
  function judge(permissions: Holder["permissions"]): Access {
    const why = anyOf && denial({ permissions }, ...anyOf);
    return why ? { state: "denied", why } : { state: "open" };
  }
  if (at === "anywhere") return judge(me.permissionsAnywhere);
  if (at === "installation" || suffices(me)) return judge(me.permissions);
  if (!project) return { state: projects.isPending ? "pending" : "unlisted" };
  if (!restsOnEnvironments) return judge(project.permissions);
  const named = environments.data?.filter(({ name }) => !environment || name === environment);
  if (!named || (environment && named.length === 0)) return { state: environments.isPending ? "pending" : "unlisted" };
  return judge(named.flatMap(({ permissions }) => permissions));
}

/** Whether a link to an address would lead to a page that works. */
export function useMayOpen(address: string): boolean {
  return usePageAccess(address).state === "open";
}
