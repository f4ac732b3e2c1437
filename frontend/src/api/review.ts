import { createStore } from "@/lib/store";
import type { Schema } from "./types";

type Effects = Schema<"Effects">;

/** The body of a save's reply, as far as it tells of effects. */
export type Report = object & {
  effects?: Effects;
};

/** What waits for the user: a question before a save or, with no `answer`, the tasks to revoke after one, or a notice. */
export interface Prompt {
  notice?: { title: string; text: string };
  effects?: Effects;
  warnings?: Schema<"Warning">[];
  answer?: (goOn: boolean) => void;
}

/** The user saw what a save would do, and did not go on. */
export class Declined extends Error {
  constructor() {
    super("Nothing was saved.");
  }
}

const queue = createStore<Prompt[]>([]);
const enqueue = (prompt: Prompt) => queue.set([...queue.get(), prompt]);

/** The prompts, as a store for useSyncExternalStore. */
export const prompts = {
  subscribe: queue.subscribe,
  first: (): Prompt | undefined => queue.get()[0],
  /** Says something about an action whose own dialog and button are gone by then. */
  tell: (notice: Prompt["notice"]) => enqueue({ notice }),
  close(prompt: Prompt, goOn = false) {
    queue.set(queue.get().filter((other) => other !== prompt));
    prompt.answer?.(goOn);
  },
};

/** What must be seen before a save, as text to compare. Running tasks are left out: their number changes by itself. */
function gist({ sends, refusals, unchecked }: Effects): string {
  return JSON.stringify([sends, refusals, unchecked]);
}

const onScreen = new Set<Effects>();

/** Spares the question for effects that a dialog already shows. It returns the function that ends this. */
export function showing(effects: Effects): () => void {
  onScreen.add(effects);
  return () => onScreen.delete(effects);
}

const justEntered = new Set<string[]>();

/** Runs a save of the one server for which the user has just entered some secrets, and so knows where they go. */
export async function withNewSecrets<Result>(names: string[], save: () => Promise<Result>): Promise<Result> {
  justEntered.add(names);
  return save().finally(() => justEntered.delete(names));
}

/** `chosen` are the destinations that the save itself lists. */
function isNews(effects: Effects, chosen: string[] = []): boolean {
  const entered = [...justEntered].flat();
  const unforeseen = effects.sends.some((send) => !entered.includes(send.secret) && !chosen.includes(send.destination));
  return unforeseen || effects.refusals.length > 0 || !!effects.unchecked;
}

const configuration = /\/api\/v1\/(projects|mcp-servers|agent-profiles|packages|imports|me\/secrets)\b/;

function isSave({ method }: Request, { pathname }: URL): boolean {
  const writes =
    method === "PUT" || method === "DELETE" || (method === "POST" && /\/(mcp-servers|imports)$/.test(pathname));
  return writes && configuration.test(pathname);
}

/** A new value of a secret is warned of here: no form can do so as it is typed, and afterwards nobody can read it. */
function setsSecretValue({ pathname }: URL, sent?: { value?: string }): boolean {
  return /\/secrets\/[^/]+(\/personal)?$/.test(pathname) && !!sent?.value;
}

export async function readJson<Body>(response: Response): Promise<Body | undefined> {
  return response.headers.get("Content-Type")?.includes("json") ? response.clone().json() : undefined;
}

const attempts = 3;
const noBasis = "0";

/**
 * A fetch that makes no save before the user has seen what else it does. It asks the API in a dry run, and the API
 * then refuses the save if that answer no longer holds.
 */
export async function fetchReviewed(request: Request, isRetry: boolean): Promise<Response> {
  const trialUrl = new URL(request.url);
  if (!isSave(request, trialUrl)) return fetch(request);
  trialUrl.searchParams.set("dryRun", "true");
  const { method, headers, signal } = request;
  const body = (await request.text()) || undefined;
  const sent = body && JSON.parse(body);
  const seen = [...onScreen].map(gist);

  for (let attempt = 1; ; attempt++) {
    const trial = await fetch(trialUrl, { method, headers, body, signal });
    // A retry may be refused because it went through the first time. With no basis, only such a one gets its reply.
    if (!trial.ok && !(isRetry && attempt === 1)) return trial;
    const report = await readJson<Report & Pick<Prompt, "warnings">>(trial);
    const isUnseen = (effects: Effects) => isNews(effects, sent?.destinations) && !seen.includes(gist(effects));
    const effects = report?.effects && isUnseen(report.effects) ? report.effects : undefined;
    const warnings = attempt === 1 && setsSecretValue(trialUrl, sent) ? report?.warnings : undefined;
    if (effects || warnings?.length) {
      if (!(await new Promise((answer) => enqueue({ effects, warnings, answer })))) throw new Declined();
      if (effects) seen.push(gist(effects));
    }
    const held = new Headers(headers);
    held.set("Loadout-Basis", trial.headers.get("Loadout-Basis") ?? noBasis);
    const response = await fetch(request.url, { method, headers: held, body, signal });
    const reply = await readJson<Report & { code?: string }>(response);
    if (reply?.effects?.holdovers.length) enqueue({ effects: reply.effects });
    if (reply?.code !== "basis_changed" || attempt === attempts) return response;
  }
}
