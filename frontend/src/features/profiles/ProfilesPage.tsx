import { IconPencil, IconPlus, IconRobot, IconTrash } from "@tabler/icons-react";
import { client, ifMatch } from "@/api/client";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { EmptyState } from "@/components/EmptyState";
import { PagedTable } from "@/components/PagedTable";
import { PageHeader } from "@/components/PageHeader";
import { profileColumns } from "@/components/profileColumns";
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
          <>
            <IconButton
              label={`Edit ${profile.name}`}
              icon={IconPencil}
              denied={denied}
              dialog={(close) => <ProfileDialog profile={profile} onClose={close} />}
            />
            <IconButton
              label={`Delete ${profile.name}`}
              icon={IconTrash}
              denied={denied}
              dialog={(close) => <DeleteDialog profile={profile} onClose={close} />}
            />
          </>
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

function DeleteDialog({ profile: { name, revision }, onClose }: { profile: Schema<"Profile">; onClose: () => void }) {
  const remove = (dryRun?: boolean) =>
    client.DELETE("/agent-profiles/{name}", {
      params: { path: { name }, query: { dryRun } },
      headers: ifMatch(revision),
    });
  return (
    <ConfirmDialog title={`Delete ${name}?`} check={() => remove(true)} action={() => remove()} onClose={onClose}>
      Launches can no longer name this profile. Running tasks are unaffected.
    </ConfirmDialog>
  );
}
