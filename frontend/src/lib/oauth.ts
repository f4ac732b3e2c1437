import type { Schema } from "@/api/types";
import { modeOf, namesSecret } from "./rows";

type Definition = Schema<"Definition">;

/** The settings at which a server's form can be opened. */
export type OAuthField = Exclude<keyof Schema<"OAuth">, "account" | "clientSecret">;

export const accountLabels: Record<Schema<"OAuthAccount">, string> = {
  personal: "Each user signs in to their own account",
  shared: "One account for the whole environment",
  client: "Nobody signs in: the client's ID and secret get the tokens",
};

/** Whether a server takes its tokens from someone's connection. */
export function needsSignIn({ oauth }: Definition): boolean {
  return !!oauth && oauth.account !== "client";
}

/** The origin of an http or https URL, and otherwise "". */
export function originOf(url = ""): string {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).origin : "";
}

const isAuthorization = ({ name }: Schema<"Row">) => name.toLowerCase() === "authorization";

/** The edits that turn OAuth on. */
export function withOAuth({ headers = [] }: Definition): Definition {
  return {
    oauth: { account: "personal" },
    delivery: "gateway",
    headers: headers.filter((row) => !isAuthorization(row)),
    bearerTokenEnv: undefined,
  };
}

/** What those edits would take away. */
export function displacedByOAuth({ headers = [], bearerTokenEnv, delivery }: Definition): string[] {
  const sendsAuthorization = headers.some(isAuthorization) || !!bearerTokenEnv;
  return [sendsAuthorization && "its Authorization header", delivery === "direct" && "direct delivery"].filter(
    (part) => part !== false,
  );
}

export function sendsCredential(definition: Definition): boolean {
  const { headers = [], bearerTokenEnv } = definition;
  const isCredential = (row: Schema<"Row">) => isAuthorization(row) || modeOf(row) !== "literal";
  return !!bearerTokenEnv || headers.some(isCredential) || namesSecret(definition);
}

/** Whether only a test can tell a server from one that needs a sign-in. */
export function mayWantOAuth(definition: Definition): boolean {
  const { transport, delivery, oauth } = definition;
  return transport !== "stdio" && delivery === "gateway" && !oauth && !sendsCredential(definition);
}

/** Whether a failed test is a reason to turn OAuth on. A bare 401 is one, unless a credential was refused. */
export function suggestsOAuth(definition: Definition, code: string | undefined): boolean {
  return !definition.oauth && (code === "oauth_required" || (code === "unauthorized" && !sendsCredential(definition)));
}

/** Parameters as a form shows them: name=value. */
export function paramLines(params: Record<string, string> = {}): string[] {
  return Object.entries(params).map(([name, value]) => `${name}=${value}`);
}

/** The reverse. A later line replaces an earlier one of its name. */
export function paramsOf(lines: string[]): Record<string, string> {
  return Object.fromEntries(lines.map((line) => line.split("=")).map(([name, ...value]) => [name, value.join("=")]));
}
