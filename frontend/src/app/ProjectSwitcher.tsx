import { Select } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useEffect } from "react";
import { useNavigate, useParams } from "react-router";
import { useProjects } from "@/api/queries";
import { paths } from "@/lib/paths";

/** The project in the address, or else the one last visited, so that its pages stay one click away. */
export function useCurrentProject(): string | undefined {
  const { project } = useParams();
  const [last, setLast] = useLocalStorage({
    key: "loadout-project",
    defaultValue: "",
    getInitialValueInEffect: false,
    sync: false,
  });
  const names = useProjects().data?.map(({ name }) => name) ?? [];
  useEffect(() => {
    if (project) setLast(project);
  }, [project, setLast]);
  return [project, last, names[0]].find((name) => name && names.includes(name));
}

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
