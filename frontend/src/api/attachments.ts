import { useQuery } from "@tanstack/react-query";
import { allPages, client, type Precondition } from "./client";
import type { Schema } from "./types";

export function attachedPackages(project: string) {
  return allPages((query) => client.GET("/projects/{project}/packages", { params: { path: { project }, query } }));
}

export function useAttachedPackages(project: string) {
  return useQuery({
    queryKey: ["attached-packages", project],
    queryFn: () => attachedPackages(project),
    enabled: !!project,
  });
}

export function attachPackage(
  path: { project: string; name: string },
  body: Schema<"AttachmentSpec">,
  headers: Precondition,
) {
  return client.PUT("/projects/{project}/packages/{name}", { params: { path }, body, headers });
}

/** The names of a project's agent profiles. */
export function useAttachedProfiles(project: string) {
  return useQuery({
    queryKey: ["attached-profiles", project],
    queryFn: () =>
      allPages((query) => client.GET("/projects/{project}/agent-profiles", { params: { path: { project }, query } })),
    select: (profiles) => profiles.map(({ name }) => name),
  });
}
