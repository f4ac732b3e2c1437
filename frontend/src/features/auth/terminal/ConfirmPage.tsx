import { Stack } from "@mantine/core";
import { useParams } from "react-router";
import { api } from "@/api/client";
import { hasStatus, problemOf } from "@/api/problem";
import { useMe } from "@/api/queries";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { AuthCard } from "../AuthCard";
import { SignOutButton } from "../SignOutButton";
import { Outcome } from "./Outcome";
import { Question } from "./Question";

/** Lets a person answer a terminal that asks to log in, or to manage for a while. */
export function ConfirmPage() {
  const { id = "" } = useParams();
  const { email } = useMe();
  const query = api.useQuery(
    "get",
    "/auth/login-requests/{id}",
    { params: { path: { id } } },
    {
      enabled: !!id,
      refetchInterval: ({ state: { data } }) => (data?.status === "pending" || data?.status === "approved") && 2000,
    },
  );
  if (!id || hasStatus(query.error, 404)) {
    return (
      <AuthCard title="This link is not complete" lead="It was cut off, or belongs to another Loadout.">
        <Notice>Copy all of it from the terminal, which may have broken it over two lines.</Notice>
      </AuthCard>
    );
  }
  if (problemOf(query.error)?.code === "other_user") {
    return (
      <AuthCard title="This is someone else's terminal" lead={`It is not logged in as ${email}.`}>
        <Stack>
          <Notice>If someone sent you the link, ignore it. If the terminal is yours, sign in as its user.</Notice>
          <SignOutButton label="Use another account" />
        </Stack>
      </AuthCard>
    );
  }
  if (!query.data) {
    return (
      <AuthCard title="A terminal's request" lead="Nothing is approved until you say so.">
        <Loaded query={query}>{() => null}</Loaded>
      </AuthCard>
    );
  }
  const { status } = query.data;
  return status === "pending" ? (
    <Question key={id} id={id} request={query.data} />
  ) : (
    <Outcome request={query.data} status={status} />
  );
}
