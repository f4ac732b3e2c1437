import { Select } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useEnvironment, useEnvironments } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { usePathParams } from "@/hooks/usePathParams";
import { paths } from "@/lib/paths";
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
      <Loaded query={query}>{children}</Loaded>
    </>
  );
}
