import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const client = { client_id: "loadout", client_secret: "a secret for tests" };

/**
 * Reserves a loopback port for a real oidc-provider, whose login page takes any name and password.
 * Loadout has to know the issuer before it starts, and the provider Loadout's address, so `serve` comes second.
 */
export async function listenAsProvider() {
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  /** Each account's groups, by its name. */
  const groups: Record<string, string[]> = {};

  async function serve(redirectUri: string) {
    // @ts-expect-error: the package has no types
    const { default: Provider } = await import("oidc-provider");
    const provider = new Provider(issuer, {
      clients: [{ ...client, redirect_uris: [redirectUri], grant_types: ["authorization_code", "refresh_token"] }],
      cookies: { keys: [randomUUID()] },
      jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      findAccount: (_: unknown, accountId: string) => ({
        accountId,
        claims: () => ({
          sub: accountId,
          email: `${accountId}@example.com`,
          email_verified: true,
          groups: groups[accountId],
        }),
      }),
    });
    provider.use(async (context: { body: unknown }, next: () => Promise<void>) => {
      await next();
      // Its pages ask for a web font.
      if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/, "");
    });
    http.on("request", provider.callback());
  }

  async function stop() {
    http.closeAllConnections();
    await once(http.close(), "close");
  }
  return { issuer, groups, serve, stop };
}
