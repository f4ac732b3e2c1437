import { useQuery } from "@tanstack/react-query";
import { useEnvironment } from "@/api/queries";
import { serverQuery } from "@/api/servers";
import type { Home } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import type { Tested } from "@/components/connection/OAuthOffer";
import { Notice } from "@/components/Notice";
import { sendsCredential } from "@/lib/oauth";
import { denial } from "@/lib/permissions";
import { CredentialDialog } from "./CredentialDialog";

/** The way from a 401 to a stored token, for an environment's server that has sent none. */
export function CredentialOffer({ code, server, target: { home, name }, retest }: Tested & { code?: string }) {
  if (code !== "unauthorized" || home?.scope !== "environment" || server.oauth || sendsCredential(server)) return null;
  return <Offer home={home} name={name} retest={retest} />;
}

function Offer({ home, name, retest }: { home: Home; name: string } & Pick<Tested, "retest">) {
  const server = useQuery(serverQuery(home, name)).data;
  const place = useEnvironment(home.project, home.environment).data;
  const button = (
    <ActionButton
      size="xs"
      denied={denial(place, "environments:mcp-servers") ?? denial(place, "environments:secrets")}
      dialog={(close) => server && <CredentialDialog server={server} onSaved={retest} onClose={close} />}
    >
      Add a credential
    </ActionButton>
  );
  return (
    <Notice tone="info" title="It may take a token or an API key" action={button}>
      That is stored as a secret, and sent in a header.
    </Notice>
  );
}
