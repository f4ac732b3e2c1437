import { IconStack2 } from "@tabler/icons-react";
import { Navigate } from "react-router";
import { usualEnvironment } from "@/api/environments";
import { useEnvironments } from "@/api/queries";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { usePathParams } from "@/hooks/usePathParams";
import { showsServers } from "@/lib/pageNeeds";
import { paths } from "@/lib/paths";
import { holds } from "@/lib/permissions";
import { NewEnvironmentButton } from "./NewEnvironmentButton";

/** Leads to an environment, if there is one: to its overview, or to its secrets for someone who has only those. */
export function EnvironmentsPage() {
  const { project } = usePathParams<"project">();
  return (
    <Loaded query={useEnvironments(project)}>
      {(environments) => {
        const usual = usualEnvironment(environments);
        if (usual) {
          const held = environments.find(({ name }) => name === usual);
          const onlySecrets = holds(held, "environments:secrets") && !holds(held, ...showsServers);
          return <Navigate to={(onlySecrets ? paths.secrets : paths.environment)(project, usual)} replace />;
        }
        return (
          <>
            <PageHeader title="Environments" />
            <EmptyState icon={IconStack2} title="No environments" action={<NewEnvironmentButton project={project} />}>
              A task is launched in an environment, which holds its secrets and servers.
            </EmptyState>
          </>
        );
      }}
    </Loaded>
  );
}
