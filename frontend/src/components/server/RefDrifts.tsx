import { useQuery } from "@tanstack/react-query";
import { bindingRoute } from "@/api/bindings";
import { api } from "@/api/client";
import { useProject } from "@/api/queries";
import { serverQuery } from "@/api/servers";
import type { Schema } from "@/api/types";
import { denial } from "@/lib/permissions";
import { BindingDrifts, ServerDrifts } from "./ToolDrifts";

/** A saved server, or what a ref resolves to. */
export type Ruled = Pick<
  Schema<"ResolvedServer">,
  "scope" | "name" | "package" | "version" | "tools" | "deniedTools" | "bindingRules"
> &
  Partial<Pick<Schema<"ResolvedServer">, "ref" | "via">>;

interface Props {
  project: string;
  environment?: string;
  server: Ruled;
}

/** The changed tools of a ref. Someone who may not read its server or binding gets none. */
export function RefDrifts(props: Props) {
  const { tools = [], bindingRules, via } = props.server;
  if (![...tools, ...(bindingRules?.tools ?? [])].some((rule) => rule.digest)) return null;
  return via === "binding" ? <OfBinding {...props} /> : <OfServer {...props} />;
}

function OfBinding({ project, server: { ref = "" } }: Props) {
  const denied = denial(useProject(project).data, "projects:admin");
  const { data: binding } = api.useQuery("get", bindingRoute, { params: { path: { project, ref } } });
  return binding && <BindingDrifts project={project} binding={binding} denied={denied} />;
}

function OfServer({ project, environment, server: { name, scope, package: from, version } }: Props) {
  const home = { scope, project, environment, package: from, version };
  const { data: server } = useQuery(serverQuery(home, name));
  return server && <ServerDrifts server={server} />;
}
