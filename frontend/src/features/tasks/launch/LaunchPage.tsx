import { Button, Select } from "@mantine/core";
import { IconFolders } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { useEnvironments, useProjects } from "@/api/queries";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { Panel } from "@/components/Section";
import { useCurrentProject } from "@/hooks/useCurrentProject";
import { useSearchParam } from "@/hooks/useSearchParam";
import { paths } from "@/lib/paths";
import { LaunchForm } from "./LaunchForm";

export function LaunchPage() {
  const navigate = useNavigate();
  const projects = useProjects();
  const current = useCurrentProject();
  const [project = current] = useSearchParam("project");
  const environments = useEnvironments(project);
  const projectField = (
    <Select
      label="Project"
      searchable
      limit={100}
      data={projects.data?.map(({ name }) => name)}
      value={project}
      onChange={(chosen) => chosen && navigate(paths.launch({ project: chosen }), { replace: true })}
    />
  );
  const toProjects = (
    <Button component={Link} to="/" variant="default">
      Go to projects
    </Button>
  );
  return (
    <>
      <PageHeader
        title="Launch a task"
        description="The preview is the launch's own answer: the task gets exactly this, and keeps it."
        crumbs={[{ label: "Tasks", to: paths.tasks() }]}
      />
      <Loaded query={projects}>
        {() =>
          project ? (
            <Loaded query={environments}>
              {(loaded) => (
                <LaunchForm key={project} project={project} environments={loaded} projectField={projectField} />
              )}
            </Loaded>
          ) : (
            <Panel>
              <EmptyState icon={IconFolders} title="A task needs a project" action={toProjects}>
                Create one, or ask an admin to add you to one.
              </EmptyState>
            </Panel>
          )
        }
      </Loaded>
    </>
  );
}
