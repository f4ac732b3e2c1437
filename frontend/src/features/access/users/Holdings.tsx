import { Group, Text } from "@mantine/core";
import { api } from "@/api/client";
import type { Schema } from "@/api/types";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { PageLink } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { count } from "@/lib/format";
import { paths, withSearch } from "@/lib/paths";

interface Props {
  user: Schema<"User">;
}

function useAccess({ id }: Schema<"User">) {
  return api.useQuery("get", "/users/{id}/access", { params: { path: { id } } }, { staleTime: 0 });
}

function listed(...parts: [amount: number, noun: string, rest?: string][]): string {
  const held = parts.filter(([amount]) => amount > 0).map(([amount, noun, rest = ""]) => count(amount, noun) + rest);
  return new Intl.ListFormat("en-GB").format(held);
}

function credentialsOf({ signIns, tokens, logins, invitations }: Schema<"Holdings">): string {
  return listed([signIns, "sign-in"], [tokens, "API token"], [logins, "terminal login"], [invitations, "invitation"]);
}

function tasksOf({ tasks, tasksForOthers }: Schema<"Holdings">): string {
  return listed([tasks, "task", " of their own"], [tasksForOthers, "task", " launched for others"]);
}

/** A user's teams, and what acts with their access now. */
export function Holdings({ user }: Props) {
  return (
    <Section title="What they hold" description="Disabling them ends the credentials and revokes the tasks.">
      <Loaded query={useAccess(user)}>
        {({ teams, ends }) => (
          <Facts
            facts={{
              Teams: teams.length > 0 ? <Teams teams={teams} /> : "None",
              Credentials: credentialsOf(ends) || "None",
              "Active tasks": tasksOf(ends) ? (
                <PageLink to={paths.tasks({ user: user.email })}>{tasksOf(ends)}</PageLink>
              ) : (
                "None"
              ),
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Teams({ teams }: { teams: Schema<"Membership">[] }) {
  return (
    <Group gap="xs">
      {teams.map(({ team, viaGroup }) => (
        <PageLink key={team} to={withSearch("/access/teams", { q: team })}>
          {team}
          {viaGroup && " (through a group)"}
        </PageLink>
      ))}
    </Group>
  );
}

/** What disabling a user would end. */
export function Endings({ user }: Props) {
  return (
    <Loaded query={useAccess(user)}>
      {({ ends }) => (
        <Text inherit>
          It ends {credentialsOf(ends) || "no sign-in or token"}. It revokes {tasksOf(ends) || "no task"}.
        </Text>
      )}
    </Loaded>
  );
}
