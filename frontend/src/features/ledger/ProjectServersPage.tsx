import { ServerTable } from "@/components/server/ServerTable";
import { useProjectContext } from "./ProjectMcpsFrame";

export function ProjectServersPage() {
  const { project } = useProjectContext();
  return (
    <ServerTable home={{ scope: "project", project }}>
      A project server can be used by all of the project's environments, and comes before a platform server of the same
      name.
    </ServerTable>
  );
}
