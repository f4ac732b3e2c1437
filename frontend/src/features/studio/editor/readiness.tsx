import { Box, Group, Select, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { bodyOf, client } from "@/api/client";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ClassBadge } from "@/components/Badge";
import { ProblemNotice } from "@/components/ProblemNotice";
import { ProjectSelect } from "@/components/ProjectSelect";
import { RemedyButton } from "@/components/Reasons";
import { useCurrentProject } from "@/hooks/useCurrentProject";
import { usePageAccess } from "@/hooks/usePageAccess";
import { useSearchParam } from "@/hooks/useSearchParam";
import { byName } from "@/lib/names";
import { paths } from "@/lib/paths";
import { idOf } from "./check";
import { useEditor } from "./useEditor";
import { wideList } from "./wideList";

/** The project and environment in which the editor judges refs. */
export function usePlace() {
  const current = useCurrentProject();
  const [project = current] = useSearchParam("project");
  const { data: environments = [] } = useEnvironments(project);
  const [environment = usualEnvironment(environments)] = useSearchParam("environment");
  const { state } = usePageAccess(paths.ledger(project ?? "", { environment }));
  return { project, environments, environment, access: state };
}

export function PlaceSelects() {
  const { project, environments, environment } = usePlace();
  const [, setProject] = useSearchParam("project");
  const [, setEnvironment] = useSearchParam("environment");
  if (!project) return null;
  return (
    <Group gap={6} maw="100%">
      <Text size="xs" c="dimmed">
        Readiness in
      </Text>
      <ProjectSelect
        aria-label="Project"
        size="xs"
        w={120}
        maw="100%"
        {...wideList}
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
          maw="100%"
          {...wideList}
          data={environments.map(({ name }) => name)}
          value={environment}
          onChange={setEnvironment}
        />
      )}
    </Group>
  );
}

export type EntryOf = (ref: string) => Schema<"LedgerEntry"> | undefined;

/** How each ref would fare with these files attached to the chosen project. It is unknown without one. */
export function useReadiness(): { entryOf: EntryOf; error: Error | null } {
  const { project = "", environment, access } = usePlace();
  const { data: checked } = useEditor().check;
  const files = checked?.manifest && checked.files;
  const place = [project, environment].join("/");
  const { data, error } = useQuery({
    queryKey: ["package-preview", place, files && idOf(files)],
    queryFn: () =>
      bodyOf(
        client.POST("/projects/{project}/package-preview", {
          params: { path: { project } },
          body: { files: files ?? {}, environment },
        }),
      ),
    enabled: !!environment && access === "open" && !!files,
    // The last answer stays while an edit is judged, but never stands for another place.
    placeholderData: (last, query) => (query?.queryKey[1] === place ? last : undefined),
    gcTime: 30_000,
  });
  const entryOf = useMemo(() => byName(data?.refs ?? [], ({ ref }) => ref), [data]);
  return { entryOf, error };
}

/** Each ref with how it would fare, and the way to the remedy if it would not. */
export function ReadinessList({ refs }: { refs: string[] }) {
  const { name, draft } = useEditor();
  const { project, environment, access } = usePlace();
  const { entryOf, error } = useReadiness();
  if (!project || !environment || refs.length === 0) return null;
  if (access === "denied") {
    return (
      <Text size="xs" c="dimmed">
        You may not see which servers {project} has, so their readiness is not shown.
      </Text>
    );
  }
  if (error) return <ProblemNotice error={error} />;
  return (
    <Stack gap="xs" component="ul" aria-label={`Readiness in ${project}`} m={0} p="sm" bg="var(--sunken)" bdrs={8}>
      {refs.map((ref) => {
        const entry = entryOf(ref);
        // A draft's template has no page yet on which it could be put right.
        const unpublished = !!draft && entry?.server?.package === name;
        return (
          <Stack key={ref} component="li" gap={4}>
            <Group justify="space-between" gap={4}>
              <Text size="sm" fw={550} miw={0}>
                {ref}
              </Text>
              {entry && <ClassBadge value={entry.class} />}
            </Group>
            {entry?.reasons.map((reason) => (
              <Box key={reason.code + reason.message}>
                <Text size="xs" c="dimmed" mb={4}>
                  {reason.message} {unpublished && "Publish your draft to put that right."}
                </Text>
                {!unpublished && (
                  <RemedyButton reason={reason} context={{ project, environment, ref, server: entry.server }} />
                )}
              </Box>
            ))}
          </Stack>
        );
      })}
    </Stack>
  );
}
