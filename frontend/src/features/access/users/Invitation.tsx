import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { bodyOf, client } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { Dialog } from "@/components/Dialog";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Section } from "@/components/Section";
import { ShownOnceDialog } from "@/components/ShownOnceDialog";
import { Time } from "@/components/Time";

type User = Schema<"User">;

/** Makes a person's one-time link. */
export function useInvite() {
  return useMutation({
    mutationFn: ({ id }: User) => bodyOf(client.POST("/users/{id}/invitation", { params: { path: { id } } })),
  });
}

interface Props {
  user: User;
  invite: ReturnType<typeof useInvite>;
  onClose: () => void;
}

/** Offers to make a link, and then shows it. */
export function InviteDialog({ user, invite, onClose }: Props) {
  if (invite.data?.url) {
    return (
      <ShownOnceDialog title={`Invitation for ${user.email}`} noun="link" token={invite.data.url} onClose={onClose}>
        <Text size="sm">
          Send it to them privately: whoever opens it chooses the password, and is signed in as them. It works once, and
          expires <Time value={invite.data.expiresAt} />.
        </Text>
      </ShownOnceDialog>
    );
  }
  const buttons = (
    <>
      <Button variant="default" onClick={onClose}>
        Cancel
      </Button>
      <Button type="submit" loading={invite.isPending} data-autofocus>
        Make link
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Make a link for ${user.email}?`}
      size={480}
      onClose={onClose}
      onSubmit={() => invite.mutate(user)}
      buttons={buttons}
    >
      <div>
        Any password that they have works until they use it. {user.invitation && "Their earlier link stops working. "}
        {user.suspension && "Using it ends the suspension for seven days, and deletes their API tokens."}
      </div>
      <ProblemNotice error={invite.error} />
    </Dialog>
  );
}

export function PasswordSection({ user }: { user: User }) {
  const { id, invitation, disabled } = user;
  const invite = useInvite();
  const withdrawal = (close: () => void) => (
    <ConfirmDialog
      title="Withdraw the invitation?"
      confirmLabel="Withdraw"
      action={() => client.DELETE("/users/{id}/invitation", { params: { path: { id } } })}
      onClose={close}
    >
      The link stops working at once.
    </ConfirmDialog>
  );
  const invitationDialog = (close: () => void) => (
    <InviteDialog
      user={user}
      invite={invite}
      onClose={() => {
        invite.reset();
        close();
      }}
    />
  );
  return (
    <Section
      title="Password"
      description={
        invitation ? (
          <>
            They have yet to use their link, which expires <Time value={invitation.expiresAt} />.
          </>
        ) : (
          "They choose it themselves, through a one-time link. A new link also resets a lost one."
        )
      }
      actions={
        <>
          {invitation && (
            <ActionButton variant="default" dialog={withdrawal}>
              Withdraw link
            </ActionButton>
          )}
          <ActionButton
            variant="default"
            denied={disabled ? "Enable them first." : undefined}
            dialog={invitationDialog}
          >
            New link
          </ActionButton>
        </>
      }
    />
  );
}
