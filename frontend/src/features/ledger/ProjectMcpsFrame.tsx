import { Outlet, useOutletContext } from "react-router";
import { useProject } from "@/api/queries";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { usePathParams } from "@/hooks/usePathParams";
import { paths } from "@/lib/paths";
import { denial, holds } from "@/lib/permissions";

/** The project, why the user may not change it, and whether they see more of it than an environment. */
export function useProjectContext() {
  return useOutletContext<{ project: string; denied?: string; seesBindings: boolean }>();
}

export function ProjectMcpsFrame() {
  const { project } = usePathParams<"project">();
  const base = paths.ledger(project);
  return (
    <>
      <PageHeader
        title="MCPs"
        description="What this project's environments, flows and profiles ask for, and which server answers."
        crumbs={[{ label: project, to: paths.project(project) }]}
        tabs={[
          { label: "Ledger", to: base },
          { label: "Project servers", to: `${base}/servers` },
          { label: "Packages", to: `${base}/packages` },
          { label: "Profiles", to: `${base}/profiles` },
        ]}
      />
      <Loaded query={useProject(project)}>
        {(loaded) => (
          <Outlet
            context={{
              project,
              denied: denial(loaded, "projects:admin"),
              seesBindings: holds(loaded, "projects:view", "projects:admin"),
            }}
          />
        )}
      </Loaded>
    </>
  );
}
