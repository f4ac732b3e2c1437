import { Container, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Outlet } from "react-router";
import { api } from "@/api/client";
import { hasStatus } from "@/api/problem";
import { meQuery } from "@/api/queryClient";
import { Dialog } from "@/components/Dialog";
import { Loaded } from "@/components/Loaded";
import { AuthCard } from "./AuthCard";
import { SetupPage } from "./SetupPage";
import { SignInForm } from "./SignInForm";
import { SignOutButton } from "./SignOutButton";

/** Shows its routes to a signed-in user. When the sign-in expires they stay mounted, with whatever was typed. */
export function SignInGate({ lead }: { lead: string }) {
  const me = useQuery(meQuery);
  if (me.data) {
    return (
      <>
        <Outlet />
        {hasStatus(me.error, 401) && <ExpiredDialog email={me.data.email} />}
      </>
    );
  }
  // While it is asked again the query has no error, and the form must stay.
  if (hasStatus(me.error, 401) || (me.isFetching && me.errorUpdateCount > 0)) return <SignedOut lead={lead} />;
  return <Container py="xl">{me.error ? <Loaded query={me}>{() => null}</Loaded> : null}</Container>;
}

function SignedOut({ lead }: { lead: string }) {
  const options = api.useQuery("get", "/auth/options");
  if (options.isPending) return null;
  if (options.data?.setupNeeded) return <SetupPage />;
  return (
    <AuthCard title="Sign in" lead={lead}>
      <SignInForm />
    </AuthCard>
  );
}

function ExpiredDialog({ email }: { email: string }) {
  return (
    <Dialog title="Your sign-in has expired" size={400}>
      <Text c="dimmed">Sign in again to carry on where you were.</Text>
      <SignInForm email={email} />
      <SignOutButton label="Sign out" />
    </Dialog>
  );
}
