import { IconFolders, IconLock } from "@tabler/icons-react";
import type { ComponentProps } from "react";
import { useNavigate } from "react-router";
import { useEnvironments, useProjects } from "@/api/queries";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { LinkButton } from "@/components/PageLink";
import { ProjectSelect } from "@/components/ProjectSelect";
import { Panel } from "@/components/Section";
import { useCurrentProject } from "@/hooks/useCurrentProject";
import { useSearchParam } from "@/hooks/useSearchParam";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { LaunchForm } from "./LaunchForm";

export function LaunchPage() {
  const navigate = useNavigate();
  const projects = useProjects();
  const current = useCurrentProject();
  const [project = current] = useSearchParam("project");
  const environments = useEnvironments(project);
  const projectField = (
    <ProjectSelect
      label="Project"
      value={project}
      onChange={(chosen) => chosen && navigate(paths.launch({ project: chosen }), { replace: true })}
    />
  );
  const toProjects = <LinkButton to="/">Go to projects</LinkButton>;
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
              {(loaded) => <Launch key={project} project={project} environments={loaded} projectField={projectField} />}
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

/** The form, for the environments in which the user may launch, or why there is none. */
function Launch({ project, environments, projectField }: ComponentProps<typeof LaunchForm>) {
  const denied = environments.map((environment) => denial(environment, "tasks:create", "tasks:create_for_others"));
  const open = environments.filter((_, index) => !denied[index]);
  if (open.length > 0) return <LaunchForm project={project} environments={open} projectField={projectField} />;
  const toEnvironments = <LinkButton to={`${paths.project(project)}/environments`}>Go to environments</LinkButton>;
  return (
    <Panel p="lg">
      {projectField}
      {denied[0] ? (
        <EmptyState icon={IconLock} title={`You cannot launch in ${project}`}>
          {denied[0]}
        </EmptyState>
      ) : (
        <EmptyState icon={IconFolders} title="A task needs an environment" action={toEnvironments}>
          {project} has none that you can see.
        </EmptyState>
      )}
    </Panel>
  );
}
