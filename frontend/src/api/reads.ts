/** These are POSTs only because they take a body. */
export const previews = /(-previews?|warnings|\/preview|package-drafts)$/;

/** Whether a request changes nothing. */
export function isRead(method: string, { pathname, searchParams }: URL): boolean {
  return method === "GET" || searchParams.has("dryRun") || (method === "POST" && previews.test(pathname));
}
