import { Box, Group, Select, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { allPages, client } from "@/api/client";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments, useProjects } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Badge, ClassBadge, classLooks, type Tone } from "@/components/Badge";
import { RemedyButton } from "@/components/Reasons";
import { useCurrentProject } from "@/hooks/useCurrentProject";
import { useSearchParam } from "@/hooks/useSearchParam";

/** The project and environment in which the editor judges refs. */
export function usePlace() {
  const projects = useProjects().data?.map(({ name }) => name) ?? [];
  const current = useCurrentProject();
  const [project = current] = useSearchParam("project");
  const { data: environments = [] } = useEnvironments(project);
  const [environment = usualEnvironment(environments)] = useSearchParam("environment");
  return { projects, project, environments, environment };
}

export function PlaceSelects() {
  const { projects, project, environments, environment } = usePlace();
  const [, setProject] = useSearchParam("project");
  const [, setEnvironment] = useSearchParam("environment");
  if (!project) return null;
  return (
    <Group gap={6} wrap="nowrap">
      <Text size="xs" c="dimmed" style={{ whiteSpace: "nowrap" }}>
        Readiness in
      </Text>
      <Select
        aria-label="Project"
        size="xs"
        w={120}
        data={projects}
        value={project}
        onChange={(chosen) => {
          setEnvironment(undefined);
          setProject(chosen);
        }}
      />
      {environments.length > 1 && (
        <Select
          aria-label="Environment"
          size="xs"
          w={110}
          data={environments.map(({ name }) => name)}
          value={environment}
          onChange={setEnvironment}
        />
      )}
    </Group>
  );
}

export interface Readiness {
  label: string;
  tone: Tone;
  entry?: Schema<"LedgerEntry">;
}

/** How each ref would fare in the chosen project. It is unknown without one, and while that loads. */
export function useReadiness(templates: Schema<"ServerSpec">[]): (ref: string) => Readiness | undefined {
  const { project = "", environment } = usePlace();
  const { data } = useQuery({
    queryKey: ["all-ref-choices", project, environment],
    queryFn: () =>
      allPages((query) =>
        client.GET("/projects/{project}/ref-choices", {
          params: { path: { project }, query: { ...query, environment } },
        }),
      ),
    enabled: !!environment,
    staleTime: 15_000,
  });
  return useMemo(() => {
    const entries = new Map(data?.map((entry) => [entry.ref.toLowerCase(), entry]));
    const offered = new Set(templates.map(({ name }) => name.toLowerCase()));
    return (ref) => {
      const entry = entries.get(ref.toLowerCase());
      if (entry) return { ...classLooks[entry.class], entry };
      return data && (offered.has(ref.toLowerCase()) ? { label: "Template", tone: "info" } : classLooks.unbound);
    };
  }, [data, templates]);
}

/** Each ref with how it would fare, and the way to the remedy if it would not. */
export function ReadinessList({ refs, templates }: { refs: string[]; templates: Schema<"ServerSpec">[] }) {
  const { project, environment } = usePlace();
  const readinessOf = useReadiness(templates);
  if (!project || !environment || refs.length === 0) return null;
  return (
    <Stack gap="xs" component="ul" aria-label={`Readiness in ${project}`} m={0} p="sm" bg="var(--sunken)" bdrs={8}>
      {refs.map((ref) => {
        const readiness = readinessOf(ref);
        const entry = readiness?.entry;
        const offered = readiness?.tone === "info";
        const reasons: Schema<"Reason">[] =
          entry?.reasons ??
          (readiness && !offered
            ? [{ code: "no_candidate", message: `${project} has no server of this name.`, remedy: "" }]
            : []);
        return (
          <Stack key={ref} component="li" gap={4}>
            <Group justify="space-between" gap="xs" wrap="nowrap">
              <Text size="sm" fw={550} truncate>
                {ref}
              </Text>
              {offered ? (
                <Badge tone="info">Template, once attached</Badge>
              ) : (
                readiness && <ClassBadge value={entry?.class ?? "unbound"} />
              )}
            </Group>
            {reasons.map((reason) => (
              <Box key={reason.code + reason.message}>
                <Text size="xs" c="dimmed" mb={4}>
                  {reason.message}
                </Text>
                <RemedyButton reason={reason} context={{ project, environment, ref, server: entry?.server }} />
              </Box>
            ))}
          </Stack>
        );
      })}
    </Stack>
  );
}
