import { IconPlus, IconRobot } from "@tabler/icons-react";
import { client, ifMatch } from "@/api/client";
import { useMe } from "@/api/queries";
import { ActionButton } from "@/components/ActionButton";
import { EmptyState } from "@/components/EmptyState";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { profileColumns } from "@/components/profileColumns";
import { RowButtons } from "@/components/RowButtons";
import { denial } from "@/lib/permissions";
import { ProfileDialog } from "./ProfileDialog";

export function ProfilesPage() {
  const denied = denial(useMe(), "catalog:manage");
  return (
    <>
      <PageHeader
        title="Agent profiles"
        description="An agent family and the MCPs that it wants. Projects attach a profile, and a launch names it."
      />
      <PagedTable
        noun="profiles"
        queryKey={[]}
        load={(query) => client.GET("/agent-profiles", { params: { query } })}
        rowKey={({ name }) => name}
        columns={profileColumns}
        actions={
          <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <ProfileDialog onClose={close} />}>
            Add profile
          </ActionButton>
        }
        rowActions={(profile) => (
          <RowButtons
            name={profile.name}
            denied={denied}
            edit={(close) => <ProfileDialog profile={profile} onClose={close} />}
            remove={(dryRun) =>
              client.DELETE("/agent-profiles/{name}", {
                params: { path: { name: profile.name }, query: { dryRun } },
                headers: ifMatch(profile.revision),
              })
            }
          >
            Launches can no longer name this profile. Running tasks are unaffected.
          </RowButtons>
        )}
        empty={
          <EmptyState icon={IconRobot} title="No agent profiles yet">
            A profile such as “reviewer” gives the same agent and MCPs to every project that attaches it.
          </EmptyState>
        }
      />
    </>
  );
}
