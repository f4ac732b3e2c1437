import { isRead } from "./reads";
import { fetchReviewed, readJson } from "./review";

/** The idempotency keys of the writes that may or may not have gone through, by what they asked. */
const unanswered = new Map<string, string>();

/** After another change, the same request is a new wish and not a retry. */
export function forgetRetries() {
  unanswered.clear();
}

/** crypto.randomUUID is missing from a page that is served over plain http. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Whether a reply is the last word on a write. If it is not, the next try needs the same key. */
async function settles(response: Response): Promise<boolean> {
  // A reply that is cut short is lost too, so this rejects.
  const body = await readJson<{ code?: string }>(response);
  // An outage, an expired sign-in, a timeout or a busy server says nothing of an earlier try.
  if (response.status >= 500 || [401, 408, 429].includes(response.status)) return false;
  // The first try has gone through, and its reply may yet be kept.
  return body?.code !== "already_done";
}

/** A fetch that sends a write again with the same key if its reply was lost, so that the API makes it once. */
export async function fetchOnce(request: Request): Promise<Response> {
  if (request.method === "DELETE") request.headers.set("Prefer", "return=representation");
  if (isRead(request.method, new URL(request.url))) return fetch(request);
  const write = `${request.method} ${request.url} ${await request.clone().text()}`;
  const isRetry = unanswered.has(write);
  const key = unanswered.get(write) ?? newKey();
  unanswered.set(write, key);
  request.headers.set("Idempotency-Key", key);
  request.signal.addEventListener("abort", () => unanswered.delete(write));

  const response = await fetchReviewed(request, isRetry);
  if (await settles(response)) unanswered.delete(write);
  return response;
}
