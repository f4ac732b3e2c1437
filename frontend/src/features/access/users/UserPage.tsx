import { Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { DeleteSection } from "@/components/DeleteSection";
import { InlineForm } from "@/components/InlineForm";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { LinkButton } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { useForm } from "@/hooks/useForm";
import { usePathParams } from "@/hooks/usePathParams";
import { paths } from "@/lib/paths";
import { GrantTable } from "../grants/GrantTable";
import { TokenTable } from "../tokens/TokenTable";
import { Endings, Holdings } from "./Holdings";
import { Identities } from "./Identities";
import { PasswordSection } from "./Invitation";
import { ProviderStanding } from "./ProviderStanding";
import { UserBadges } from "./UserBadges";
import { updateUser } from "./updateUser";

type User = Schema<"User">;

export function UserPage() {
  const navigate = useNavigate();
  const path = usePathParams<"id">();
  return (
    <Loaded query={api.useQuery("get", "/users/{id}", { params: { path } })}>
      {(user) => (
        <>
          <PageHeader
            title={user.email}
            crumbs={[{ label: "Access / Users", to: "/access/users" }]}
            badges={<UserBadges user={user} />}
            actions={
              <>
                <LinkButton to={paths.tasks({ user: user.email })}>Their tasks</LinkButton>
                <ActionButton variant="default" dialog={(close) => <SwitchDialog user={user} onClose={close} />}>
                  {user.disabled ? "Enable" : "Disable"}
                </ActionButton>
              </>
            }
          />
          <Stack gap="xl">
            <ProviderStanding user={user} />
            <Holdings user={user} />
            <GrantTable
              fixed={{ user: user.email }}
              heading={{ title: "Grants", description: "Their own and their teams'. They add up." }}
            />
            {user.service ? <Identities user={user} /> : <PasswordSection user={user} />}
            <TokenTable owner={user} heading={{ title: user.service ? "API tokens" : "Tokens and logins" }} />
            <Details key={user.id} user={user} />
            <DeleteSection
              noun="user"
              name={user.email}
              remove={(dryRun) =>
                client.DELETE("/users/{id}", { params: { path, query: { dryRun } }, headers: ifMatch(user.revision) })
              }
              onDone={() => navigate("/access/users")}
            >
              Their grants, tokens and personal secrets go too. Their active tasks are revoked, with those that they
              launched for others.
            </DeleteSection>
          </Stack>
        </>
      )}
    </Loaded>
  );
}

function Details({ user }: { user: User }) {
  const form = useForm({
    initial: { name: user.name },
    revision: user.revision,
    save: (edits, headers) => updateUser(user, edits, headers),
  });
  return (
    <Section title="Details">
      <InlineForm form={form}>
        <TextInput label="Name" maw={420} autoComplete="off" {...form.text("name")} />
      </InlineForm>
    </Section>
  );
}

function SwitchDialog({ user, onClose }: { user: User; onClose: () => void }) {
  // The user is renewed before the dialog closes, and it must not turn into its opposite meanwhile.
  const [enables] = useState(user.disabled);
  const verb = enables ? "Enable" : "Disable";
  const flip = (dryRun?: boolean) => updateUser(user, { disabled: !enables }, ifMatch(user.revision), dryRun);
  return (
    <ConfirmDialog
      title={`${verb} ${user.email}?`}
      confirmLabel={verb}
      harmless={enables}
      check={() => flip(true)}
      action={() => flip()}
      onClose={onClose}
    >
      {enables ? (
        "Their grants apply again. The tokens and tasks that disabling ended do not come back."
      ) : (
        <>
          <Endings user={user} />
          Enabling them brings none of that back. Their grants are kept.
        </>
      )}
    </ConfirmDialog>
  );
}
