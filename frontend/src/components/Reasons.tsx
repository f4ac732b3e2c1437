import { Stack, Text } from "@mantine/core";
import { useLocation } from "react-router";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useRemedy } from "@/hooks/useRemedy";
import { sameName } from "@/lib/names";
import type { RefContext } from "@/lib/remedies";
import { ConnectButton } from "./connection/ConnectButton";
import { Notice } from "./Notice";
import { LinkButton } from "./PageLink";
import { WhoCan } from "./WhoCan";

interface Props {
  reason: Schema<"Reason">;
  context: RefContext;
}

/** Puts a reason right, or leads to where that can be done. */
export function RemedyButton(props: Props) {
  return props.reason.code === "sign_in_required" ? <SignInRemedy {...props} /> : <RemedyLink {...props} />;
}

function SignInRemedy({ reason, context: { project, environment, ref, user, connectLabel } }: Props) {
  const shared = reason.subject === "shared";
  const { email } = useMe();
  if (!shared && user && !sameName(user, email)) return null;
  return (
    <ConnectButton target={{ name: ref, project, environment }} shared={shared}>
      {connectLabel}
    </ConnectButton>
  );
}

/** Goes to the page on which a reason can be put right, unless that is this page, or says who can put it right. */
function RemedyLink({ reason, context }: Props) {
  const remedy = useRemedy(reason, context);
  const here = useLocation();
  if (!remedy) return null;
  const { label, to, permission, request, allowed } = remedy;
  if (!allowed) return <WhoCan permission={permission}>{request}</WhoCan>;
  const there = new URL(to, window.location.origin);
  const ref = new URLSearchParams(here.search).get("ref");
  if (there.pathname === here.pathname && there.searchParams.get("ref") === ref) return null;
  return (
    <LinkButton to={to} size="xs">
      {label}
    </LinkButton>
  );
}

/** Why a ref is unavailable, each reason with its remedy. */
export function Reasons({ reasons, context }: { reasons: Schema<"Reason">[]; context: RefContext }) {
  return (
    <Stack gap="xs">
      {reasons.map((reason) => (
        <Notice
          key={reason.code + reason.message}
          tone="warn"
          title={reason.message}
          action={<RemedyButton reason={reason} context={context} />}
        >
          <Text inherit c="dimmed">
            {reason.remedy}
          </Text>
        </Notice>
      ))}
    </Stack>
  );
}
