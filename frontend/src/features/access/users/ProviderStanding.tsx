import type { Schema } from "@/api/types";
import { Notice } from "@/components/Notice";
import { Time } from "@/components/Time";

const causes: Record<Schema<"Suspension">, string> = {
  refused:
    "The identity provider refused to confirm them. They may have left, or their session there may have ended. " +
    "Their API tokens will never work again.",
  lapsed: "The identity provider has not confirmed them for seven days. Their API tokens do not work meanwhile.",
};

/** Where a person stands with the identity provider, if they have used single sign-on. */
export function ProviderStanding({ user: { suspension, singleSignOn } }: { user: Schema<"User"> }) {
  if (suspension) {
    return (
      <Notice tone="warn" title="Suspended until they sign in again through single sign-on">
        {causes[suspension]} Their tasks were revoked. Their password does not work unless they are a global admin. If
        they have left for good, disable or delete them.
      </Notice>
    );
  }
  if (!singleSignOn?.deadline) return null;
  const { confirmedAt, refreshable, deadline } = singleSignOn;
  return (
    <Notice title="Single sign-on">
      {confirmedAt && (
        <>
          The identity provider last confirmed them <Time value={confirmedAt} />.{" "}
        </>
      )}
      {refreshable ? (
        "It is asked every 15 minutes."
      ) : (
        <>
          There is no refresh token to ask it with, so they will be suspended <Time value={deadline} /> unless they sign
          in through it again.
        </>
      )}
    </Notice>
  );
}
