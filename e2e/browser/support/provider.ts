import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** Starts an OpenID provider on a loopback port. It signs one person in without asking, or refuses. */
export async function startProvider(clientId: string, email: string) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  let nonce: string | null = null;

  function idToken(issuer: string) {
    const claims = {
      iss: issuer,
      aud: clientId,
      sub: "1",
      email,
      email_verified: true,
      nonce,
      exp: Math.ceil(Date.now() / 1000) + 600,
    };
    const signed = [{ alg: "RS256" }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
  }

  const http = createServer((request, response) => {
    const { issuer } = provider;
    const { pathname, searchParams } = new URL(request.url ?? "", issuer);
    if (pathname === "/authorize") {
      nonce = searchParams.get("nonce");
      const answer = new URLSearchParams(provider.refuses ? { error: "access_denied" } : { code: "granted" });
      answer.set("state", searchParams.get("state") ?? "");
      response.writeHead(302, { Location: `${searchParams.get("redirect_uri")}?${answer}` }).end();
      return;
    }
    const documents: Record<string, object> = {
      "/.well-known/openid-configuration": {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        jwks_uri: `${issuer}/keys`,
      },
      "/keys": { keys: [publicKey.export({ format: "jwk" })] },
      "/token": { access_token: "unused", token_type: "Bearer", id_token: idToken(issuer) },
    };
    response
      .writeHead(200, { "Content-Type": "application/json", Connection: "close" })
      .end(JSON.stringify(documents[pathname]));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const provider = {
    issuer: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    refuses: false,
    stop: () => http.close(),
  };
  return provider;
}
