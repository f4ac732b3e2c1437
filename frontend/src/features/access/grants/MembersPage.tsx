import { useProject } from "@/api/queries";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { usePathParams } from "@/hooks/usePathParams";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { useUsersDenial } from "../AccessFrame";
import { GrantTable } from "./GrantTable";

export function MembersPage() {
  const { project } = usePathParams<"project">();
  const cannotManageUsers = useUsersDenial();
  return (
    <>
      <PageHeader
        title="Members"
        description="Who has a role on this project or one of its environments. Roles on the installation apply too."
        crumbs={[{ label: project, to: paths.project(project) }]}
      />
      <Loaded query={useProject(project)}>
        {(loaded) => <GrantTable fixed={{ project }} denied={cannotManageUsers && denial(loaded, "projects:admin")} />}
      </Loaded>
    </>
  );
}
