import { Stack } from "@mantine/core";
import { IconRobot } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useAttachedProfiles } from "@/api/attachments";
import { client } from "@/api/client";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { PagedTable } from "@/components/PagedTable";
import { LinkButton } from "@/components/PageLink";
import { ProblemNotice } from "@/components/ProblemNotice";
import { profileColumns } from "@/components/profileColumns";
import { useProjectContext } from "./ProjectMcpsFrame";

const route = "/projects/{project}/agent-profiles/{name}";

export function AttachedProfilesPage() {
  const { project, denied } = useProjectContext();
  const attachments = useAttachedProfiles(project);
  const toggle = useMutation({
    async mutationFn(name: string) {
      const params = { path: { project, name } };
      await (attachments.data?.includes(name) ? client.DELETE(route, { params }) : client.PUT(route, { params }));
    },
  });
  const define = <LinkButton to="/profiles">Open agent profiles</LinkButton>;
  return (
    <Loaded query={attachments}>
      {(attached) => (
        <Stack gap="sm">
          <ProblemNotice error={toggle.error} />
          <PagedTable
            noun="profiles"
            queryKey={[]}
            load={(query) => client.GET("/agent-profiles", { params: { query } })}
            rowKey={({ name }) => name}
            columns={[
              ...profileColumns,
              {
                header: "In this project",
                cell: ({ name }) =>
                  attached.includes(name) ? <Badge tone="good">Attached</Badge> : <Badge>Not attached</Badge>,
              },
            ]}
            rowActions={({ name }) => (
              <ActionButton
                size="xs"
                variant="default"
                denied={denied}
                loading={toggle.isPending && toggle.variables === name}
                onClick={() => toggle.mutate(name)}
              >
                {attached.includes(name) ? "Detach" : "Attach"}
              </ActionButton>
            )}
            empty={
              <EmptyState icon={IconRobot} title="No agent profiles to attach" action={define}>
                Profiles are defined once for the whole installation.
              </EmptyState>
            }
          />
        </Stack>
      )}
    </Loaded>
  );
}
