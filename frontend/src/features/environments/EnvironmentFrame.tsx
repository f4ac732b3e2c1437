import { Select, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useEnvironment, useEnvironments } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Abilities } from "@/components/Abilities";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { PageHeader } from "@/components/PageHeader";
import { usePathParams } from "@/hooks/usePathParams";
import { showsServers } from "@/lib/pageNeeds";
import { paths } from "@/lib/paths";
import { denial, holds } from "@/lib/permissions";
import { NewEnvironmentButton } from "./NewEnvironmentButton";

interface Props {
  /** The end of the tab's address, which stays when another environment is chosen. */
  tab?: string;
  children: (environment: Schema<"Environment">) => ReactNode;
}

/** The frame of an environment's pages. */
export function EnvironmentFrame({ tab = "", children }: Props) {
  const { project, environment } = usePathParams<"project" | "environment">();
  const query = useEnvironment(project, environment);
  const names = useEnvironments(project).data?.map(({ name }) => name) ?? [];
  const navigate = useNavigate();
  const base = paths.environment(project, environment);
  return (
    <>
      <PageHeader
        title={environment}
        description={query.data?.description}
        crumbs={[
          { label: project, to: paths.project(project) },
          { label: "Environments", to: `${paths.project(project)}/environments` },
        ]}
        actions={
          <>
            {names.length > 1 && (
              <Select
                aria-label="Switch environment"
                w={180}
                data={names}
                value={environment}
                onChange={(name) => name && navigate(paths.environment(project, name) + tab)}
              />
            )}
            <NewEnvironmentButton project={project} />
          </>
        }
        tabs={[
          { label: "Overview", to: base },
          { label: "Secrets", to: `${base}/secrets` },
          { label: "Settings", to: `${base}/settings` },
        ]}
      />
      <Loaded query={query}>
        {(loaded) =>
          tab || holds(loaded, ...showsServers) ? children(loaded) : <WithoutServers environment={loaded} />
        }
      </Loaded>
    </>
  );
}

function WithoutServers({ environment }: { environment: Schema<"Environment"> }) {
  const { project, name, permissions } = environment;
  return (
    <Stack maw={720}>
      <Abilities permissions={permissions} place={{ project, environment: name }} />
      <Notice title="You cannot see this environment's servers">{denial(environment, "projects:view")}</Notice>
    </Stack>
  );
}
