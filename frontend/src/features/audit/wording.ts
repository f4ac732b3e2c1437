import type { Schema } from "@/api/types";

const nouns: Record<string, string> = {
  server: "server",
  tool: "pinned tool",
  ref: "ref",
  binding: "binding",
  secret: "secret",
  "personal-secret": "personal secret",
  connection: "connection",
  delegation: "delegation",
  project: "project",
  environment: "environment",
  package: "package",
  attachment: "package attachment",
  profile: "agent profile",
  "profile-attachment": "profile attachment",
  task: "task",
  user: "user",
  team: "team",
  role: "role",
  grant: "grant",
  token: "token",
  login: "terminal request",
};

const verbs: Record<string, string> = {
  create: "created",
  update: "changed",
  delete: "deleted",
  trust: "trusted",
  distrust: "withdrew trust from",
  test: "tested",
  publish: "published",
  launch: "launched",
  end: "ended",
  revoke: "revoked",
  expire: "expired",
  extend: "extended",
  token: "got a further token for",
  build: "read the build secrets of",
  change: "saw a change in",
  password: "changed the password of",
  suspend: "suspended",
  resume: "ended the suspension of",
};

/** Actions that "verb noun" would put badly. */
const phrases: Record<string, string> = {
  "user.login": "signed in",
  "user.logout": "signed out",
  "task.resume": "took up again the task",
  "key.rotate": "sealed stored values anew with the key",
  "retention.prune": "pruned",
  "user.link": "linked single sign-on to",
  "connection.connect": "connected to",
  "connection.disconnect": "disconnected from",
  "connection.expire": "saw the end of the connection to",
  "connection.need_scope": "was asked for more access by",
  "connection.restore": "restored the connection to",
  "delegation.create": "allowed launches on behalf of",
  "delegation.delete": "stopped allowing launches on behalf of",
  "team.join": "followed the identity provider's groups into team",
  "team.leave": "followed the identity provider's groups out of team",
  "grant.create": "granted a role to",
  "grant.update": "changed a grant of",
  "grant.delete": "took a role from",
  "attachment.create": "attached package",
  "attachment.delete": "detached package",
  "profile-attachment.create": "attached agent profile",
  "profile-attachment.delete": "detached agent profile",
  "token.create": "created API token",
  "token.delete": "revoked token",
  "user.invite": "made an invitation link for",
  "user.uninvite": "withdrew the invitation of",
  "user.accept": "accepted their invitation",
  "user.exchange": "exchanged an OIDC token",
  "login.approve": "approved a login for the terminal on",
  "login.refuse": "refused a login for the terminal on",
};

/** The same, for actions that read otherwise by the kind of token that they concern. */
const phrasesByKind: Record<string, string> = {
  "token.create login": "got the login",
  "token.create confirmation": "got a confirmation for",
  "token.delete api": "revoked API token",
  "token.delete login": "ended the login",
  "token.delete confirmation": "ended the confirmation of",
  "login.approve confirmation": "approved managing from the terminal on",
  "login.refuse confirmation": "refused managing from the terminal on",
};

/** The words between an event's actor and its target. An action that is not known here is shown as it is. */
export function phraseOf(action: string, changes: Schema<"Change">[] = []): string {
  const [noun = "", verb = ""] = action.split(".");
  const isRotation = verb === "update" && changes.some(({ field }) => field === "version") && noun.endsWith("secret");
  if (isRotation) return `set a new value of ${nouns[noun]}`;
  const kind = changes.find(({ field }) => field === "kind");
  return (
    phrasesByKind[`${action} ${kind?.after ?? kind?.before}`] ??
    phrases[action] ??
    (verbs[verb] ? `${verbs[verb]} ${nouns[noun] ?? noun}` : action)
  );
}

export const kindOptions = Object.entries(nouns).map(([value, noun]) => ({
  value,
  label: `${noun.charAt(0).toUpperCase()}${noun.slice(1)}s`,
}));

/** Whether the target is the actor, and goes without saying. */
export function isAboutActor(action: string): boolean {
  return ["user.login", "user.logout", "user.accept", "user.exchange"].includes(action);
}
