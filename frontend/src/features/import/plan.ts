import type { Home, Schema } from "@/api/types";
import { hostPrefix } from "@/lib/rows";

type Spec = Schema<"ServerSpec">;

/** What the user has decided about one server of the file. */
export interface Item extends Schema<"ImportedServer"> {
  chosen: boolean;
  /** Those of the credentials that stay in the definition as literals. */
  keptLiteral: string[];
  saved?: Schema<"Server">;
  error?: unknown;
}

export function credentialKey({ list, slot }: Schema<"ImportedCredential">): string {
  return `${list}/${slot}`;
}

/** An environment holds only remote servers, so a stdio one goes to its project. */
export function homeFor(spec: Spec, home: Home): Home {
  return home.scope === "environment" && spec.transport === "stdio"
    ? { scope: "project", project: home.project }
    : home;
}

export function variableFor({ secret }: Schema<"ImportedCredential">): string {
  return secret.toUpperCase().replace(/\W/g, "_").replace(/^\d/, "_$&");
}

/** Takes the literal credentials out of a server: into secrets where they can be stored, and else for host variables. */
export function withoutCredentials({ server, credentials, keptLiteral }: Item, canStore: boolean) {
  const spec = structuredClone(server);
  const secrets: { name: string; value: string }[] = [];
  for (const credential of credentials.filter((offer) => !keptLiteral.includes(credentialKey(offer)))) {
    const { list, slot, secret, prefix = "" } = credential;
    spec[list] = spec[list]?.map((row) => {
      if (row.name !== slot) return row;
      if (!canStore) return { name: slot, prefix, value: hostPrefix + variableFor(credential) };
      secrets.push({ name: secret, value: row.value?.slice(prefix.length) ?? "" });
      return { name: slot, prefix, secret };
    });
  }
  return { spec, secrets };
}

/** The item after an edit. The offer to store a credential stands only while its row is as the file had it. */
export function edited(item: Item, server: Spec): Partial<Item> {
  const valueIn = (spec: Spec, { list, slot }: Schema<"ImportedCredential">) =>
    spec[list]?.find(({ name }) => name === slot)?.value;
  return {
    server,
    credentials: item.credentials.filter((offer) => valueIn(server, offer) === valueIn(item.server, offer)),
    error: undefined,
  };
}
