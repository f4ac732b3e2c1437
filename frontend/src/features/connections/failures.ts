import type { OAuthField } from "@/lib/oauth";

/** The setting that can mend a failure, and the words on the button that leads to it. */
interface Setting {
  field: OAuthField;
  label: string;
}

const issuer: Setting = { field: "issuer", label: "Set the issuer" };

export const settingByCode = new Map<string | undefined, Setting>([
  ["client_required", { field: "clientId", label: "Enter a client ID" }],
  ["invalid_client", { field: "clientId", label: "Check the client" }],
  ["issuer_mismatch", issuer],
  ["provider_not_found", issuer],
  // A provider on a private address is reached only by a trusted server that names it.
  ["address_blocked", issuer],
  ["resource_mismatch", { field: "resource", label: "Set the resource" }],
  ["provider_unsupported", { field: "issuer", label: "Check the OAuth settings" }],
  ["provider_refused", { field: "scopes", label: "Check the OAuth settings" }],
]);

export function wantsTrust(code?: string): boolean {
  return code === "untrusted" || code === "address_blocked";
}

/** Whether what a connection was made through no longer stands for a server. */
export function isGone(code?: string): boolean {
  return code === "not_found" || code === "no_candidate" || code === "target_missing";
}
