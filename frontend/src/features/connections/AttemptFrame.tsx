import { Stack } from "@mantine/core";
import { IconLinkOff } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api } from "@/api/client";
import { hasStatus, problemOf } from "@/api/problem";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { EmptyState } from "@/components/EmptyState";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Mono } from "@/components/Mono";
import { PageHeader } from "@/components/PageHeader";
import { LinkButton } from "@/components/PageLink";
import { Panel } from "@/components/Section";
import { placeLabel } from "@/lib/labels";
import { paths } from "@/lib/paths";

type Attempt = Schema<"ConnectAttempt">;

/** Loads one of the user's attempts, and shows its children under who signs in where, and for which server. */
export function AttemptFrame({ id, children }: { id: string; children: (attempt: Attempt) => ReactNode }) {
  const query = api.useQuery(
    "get",
    "/connection-attempts/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => state.data?.status === "pending" && 2000 },
  );
  const { email } = useMe();
  if (hasStatus(query.error, 403) || hasStatus(query.error, 404))
    return <NoAttempt code={problemOf(query.error)?.code} />;
  return (
    <Loaded query={query}>
      {(attempt) => (
        <>
          <PageHeader title={`Connect ${attempt.name}`} crumbs={[{ label: "My connections", to: paths.connections }]} />
          <Stack maw={720}>
            <Panel p="md">
              <Facts
                facts={{
                  Provider: <Mono>{attempt.issuer}</Mono>,
                  "Token goes to": <Mono>{attempt.server}</Mono>,
                  For:
                    attempt.account === "shared"
                      ? `Everyone's tasks in ${placeLabel(attempt)}`
                      : `The tasks of ${email}`,
                }}
              />
            </Panel>
            {children(attempt)}
          </Stack>
        </>
      )}
    </Loaded>
  );
}

/** The callback sends a code and not a message, so that a link cannot put words on the page. */
export function NoAttempt({ code }: { code?: string }) {
  const { email } = useMe();
  const words = new Map([
    [
      "wrong_user",
      [
        "This link was made for another user",
        `It connects nothing for ${email}. If someone sent it to you, ignore it: to connect, press Connect yourself.`,
      ],
    ],
    [
      "not_signed_in",
      ["This browser was not signed in to Loadout", "The provider's answer could not be taken. Press Connect again."],
    ],
    ["unknown_attempt", ["This link has expired, or is not complete", "Press Connect again."]],
  ]);
  const [
    title = "The sign-in failed",
    advice = "Press Connect again. If it fails again, the server's log has the cause.",
  ] = words.get(code ?? "") ?? [];
  const action = <LinkButton to={paths.connections}>Go to My connections</LinkButton>;
  return (
    <>
      <PageHeader title="Nothing was connected" />
      <Panel>
        <EmptyState icon={IconLinkOff} title={title} action={action}>
          {advice}
        </EmptyState>
      </Panel>
    </>
  );
}
