import type { Home, Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Notice } from "@/components/Notice";
import { useServerDenial } from "@/hooks/useServerDenial";
import { type ConnectTarget, connecting } from "@/lib/connecting";
import { displacedByOAuth, originOf, suggestsOAuth } from "@/lib/oauth";
import { ConnectButton } from "./ConnectButton";

/** What a test was run on. */
export interface Tested {
  server: Schema<"Definition"> & Pick<Home, "scope">;
  target: ConnectTarget;
  /** Runs when the user takes up the offer. */
  onConnect?: () => void;
  /** Runs the test again. */
  retest?: () => void;
}

/** The way from a failed test to a sign-in, if that may be what the server wants. */
export function OAuthOffer({ code, server, target, onConnect }: Tested & { code?: string }) {
  const denied = useServerDenial({ project: target.project, environment: target.environment, scope: server.scope });
  const recipient = `Only ${originOf(server.url)} gets the token.`;
  if (code === "sign_in_required") {
    const connect = <ConnectButton target={target} shared={server.oauth?.account === "shared"} onConnect={onConnect} />;
    return <Notice action={connect}>{recipient}</Notice>;
  }
  if (!suggestsOAuth(server, code)) return null;
  if (server.scope === "package") return <Notice>Turn OAuth on in its template, in Flow Studio.</Notice>;

  function turnOn() {
    onConnect?.();
    connecting.begin({ target, turnOn: "always" });
  }
  const asked = code === "oauth_required";
  const displaced = displacedByOAuth(server).join(" and ");
  const button = (
    <ActionButton size="xs" variant={asked ? "filled" : "default"} denied={denied} onClick={turnOn}>
      {asked ? "Connect with OAuth" : "Try OAuth"}
    </ActionButton>
  );
  return (
    <Notice
      tone={asked ? "info" : "neutral"}
      title={asked ? "It takes a sign-in" : "Or it may take a sign-in"}
      action={button}
    >
      {denied
        ? `Ask whoever manages this ${server.scope} server to turn OAuth on.`
        : `This turns OAuth on${displaced && ` in place of ${displaced}`}, and takes you to the provider. ${recipient}`}
    </Notice>
  );
}
