import { generatePath } from "react-router";
import type { Home } from "@/api/types";

type Search = Record<string, string | undefined>;

export function withSearch(path: string, search: Search): string {
  const given = Object.entries(search).filter((entry): entry is [string, string] => !!entry[1]);
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The pages that one feature links to in another. */
export const paths = {
  project: (project: string) => `/projects/${project}`,
  projectSettings: (project: string) => `/projects/${project}/settings`,
  environment: (project: string, environment: string) => `/projects/${project}/environments/${environment}`,
  secrets: (project: string, environment: string, search: { q?: string; add?: string } = {}) =>
    withSearch(`${paths.environment(project, environment)}/secrets`, search),
  ledger: (project: string, search: { environment?: string; agent?: string; ref?: string } = {}) =>
    withSearch(`/projects/${project}/mcps`, search),
  package: (name: string) => `/packages/${name}`,
  tasks: (search: Search = {}) => withSearch("/tasks", search),
  task: (id: string) => `/tasks/${id}`,
  activity: (search: Search = {}) => withSearch("/activity", search),
  calls: (search: Search = {}) => withSearch("/activity/calls", search),
  launch: (search: { project?: string; environment?: string; flow?: string } = {}) => withSearch("/tasks/new", search),
  audit: (search: Search = {}) => withSearch("/audit", search),
  /** A server's events, under its former names too. */
  serverHistory: ({ project, environment, package: pkg }: Home, name: string) =>
    withSearch("/audit", pkg ? { server: `${pkg}/${name}` } : { server: name, project, environment }),
  tokens: "/access/tokens",
  connections: "/connections",
  import: ({ project, environment }: Home) => withSearch("/import", { project, environment }),
  server(home: Home, name: string): string {
    const { project = "", environment = "", version = "" } = home;
    return generatePath(serverRoutes[home.scope], { project, environment, package: home.package ?? "", version, name });
  },
};

export const serverRoutes = {
  platform: "/mcps/:name",
  project: "/projects/:project/mcps/servers/:name",
  environment: "/projects/:project/environments/:environment/servers/:name",
  package: "/packages/:package/versions/:version/servers/:name",
} as const;

/** The page that lists a collection's servers. */
export function listOf({ scope, project = "", environment = "", ...template }: Home) {
  return {
    environment: { label: `${project} / ${environment}`, to: paths.environment(project, environment) },
    project: { label: `${project} / Project servers`, to: `${paths.ledger(project)}/servers` },
    platform: { label: "MCPs", to: "/mcps" },
    package: { label: `${template.package} ${template.version}`, to: paths.package(template.package ?? "") },
  }[scope];
}
