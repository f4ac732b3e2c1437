import { Select } from "@mantine/core";
import { useNavigate } from "react-router";
import { useProjects } from "@/api/queries";
import { paths } from "@/lib/paths";

export function ProjectSwitcher({ project }: { project: string }) {
  const navigate = useNavigate();
  const { data: projects = [] } = useProjects();
  return (
    <Select
      aria-label="Switch project"
      mb={6}
      searchable
      limit={50}
      nothingFoundMessage="No project matches"
      styles={{ input: { fontWeight: 550 } }}
      data={projects.map(({ name }) => name)}
      value={project}
      onFocus={(event) => event.currentTarget.select()}
      onOptionSubmit={(name) => navigate(paths.project(name))}
    />
  );
}
