import { useLocalStorage } from "@mantine/hooks";
import { useEffect } from "react";
import { useParams } from "react-router";
import { useProjects } from "@/api/queries";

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
