import { Select, SimpleGrid } from "@mantine/core";
import { useEnvironments } from "@/api/queries";
import { ProjectSelect } from "./ProjectSelect";

export interface Place {
  project?: string;
  environment?: string;
}

interface Props {
  value: Place;
  onChange: (place: Place) => void;
  error?: (field: string) => string | undefined;
  /** What choosing no project means. */
  anywhere: string;
  /** Leaves only the environment to choose. */
  fixedProject?: boolean;
  /** Shows that no choice has been made yet, not even that of anywhere. */
  unchosen?: boolean;
}

/** Narrows something to a project, or to one of its environments. */
export function PlaceFields({ value, onChange, error, anywhere, fixedProject, unchosen }: Props) {
  const { project, environment } = value;
  const environments = useEnvironments(project).data?.map(({ name }) => name) ?? [];
  return (
    <SimpleGrid cols={{ base: 1, xs: fixedProject ? 1 : 2 }}>
      {!fixedProject && (
        <ProjectSelect
          label="Project"
          none={anywhere}
          placeholder="Choose where"
          value={unchosen ? null : (project ?? "")}
          error={error?.("project")}
          onChange={(chosen) => onChange({ project: chosen || undefined, environment: undefined })}
        />
      )}
      <Select
        label="Environment"
        disabled={!project}
        data={[{ value: "", label: "All environments" }, ...environments]}
        value={environment ?? ""}
        error={error?.("environment")}
        onChange={(chosen) => onChange({ project, environment: chosen || undefined })}
      />
    </SimpleGrid>
  );
}
