import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import { ApiError } from "./problem";
import { fetchOnce } from "./retries";
import { Declined } from "./review";
import type { paths } from "./schema.gen";
import type { Page, PageQuery, Schema } from "./types";

export const apiBase = "/api/v1";

/** The typed client. A refusal rejects with an ApiError, and a save that the user thinks better of with Declined. */
export const client = createFetchClient<paths>({ baseUrl: apiBase, fetch: fetchOnce });

client.use({
  async onResponse({ response }) {
    if (response.ok) return;
    // A proxy in front of Loadout answers with its own page.
    if (!response.headers.get("Content-Type")?.includes("problem+json")) {
      throw new Error(`Loadout did not answer (HTTP ${response.status}). Try again in a moment.`);
    }
    throw new ApiError(await response.json());
  },
  onError: ({ error, request }) =>
    request.signal.aborted || error instanceof Declined
      ? undefined
      : new Error("Loadout could not be reached. Check your connection and try again.", { cause: error }),
});

/** Typed react-query hooks: `api.useQuery("get", "/projects")`. */
export const api = createQueryHooks(client);

export type Reply<Body> = Promise<{ data?: Body }>;

/** The body of a reply. It is always there, since a refusal rejects. */
export async function bodyOf<Body>(reply: Reply<Body>): Promise<Body> {
  return (await reply).data as Body;
}

/** Rejects, as not found, a reply that is empty because a filter names nothing. */
export async function refuseUnknown<Body extends { unknown?: Schema<"FieldError">[] }>(reply: Reply<Body>) {
  const { data } = await reply;
  if (!data?.unknown) return { data };
  const detail = `Check the filters: ${data.unknown.map(({ message }) => message).join("; ")}.`;
  throw new ApiError({ title: "Not found", status: 404, code: "not_found", detail, requestId: "" });
}

/** Every item of a list, for a picker or a lookup. */
export async function allPages<Item>(load: (query: PageQuery) => Reply<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await bodyOf(load({ cursor, limit: 1000 }));
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}

/** The next page that has any items. A search of a long history goes through it a stretch at a time. */
export async function nextItems<Item>(
  load: (query: PageQuery) => Reply<Page<Item>>,
  query: PageQuery,
  signal: AbortSignal,
): Promise<Page<Item>> {
  let page = await bodyOf(refuseUnknown(load(query)));
  while (page.items.length === 0 && page.nextCursor) {
    signal.throwIfAborted();
    page = await bodyOf(load({ ...query, cursor: page.nextCursor }));
  }
  return page;
}

export type Precondition = { "If-Match"?: string };

/** Headers that make a write fail if someone else has changed the thing since this revision. */
export function ifMatch(revision: number | undefined): Precondition {
  return revision === undefined ? {} : { "If-Match": `"${revision}"` };
}

/** The revision of a thing that does not exist. With it, a create-or-replace can only create. */
export const absent = 0;
