/** What this tab knows of a visit to a provider. It outlasts the page, which the visit unloads. */
interface Trip {
  /** Where Connect was pressed. A link from a terminal has no such place. */
  from?: { to: string; state: unknown };
  /** The tab has been sent on once. If it is back with no outcome, doing so again could loop. */
  left?: boolean;
}

const keyOf = (attempt: string) => `loadout-connect-${attempt}`;

export function tripOf(attempt: string): Trip {
  return JSON.parse(sessionStorage.getItem(keyOf(attempt)) ?? "{}");
}

export function noteTrip(attempt: string, news: Trip) {
  sessionStorage.setItem(keyOf(attempt), JSON.stringify({ ...tripOf(attempt), ...news }));
}

/** Where a trip that starts on a page returns to. A second try returns to where the first began. */
export function startOf({ pathname, search, state }: { pathname: string; search: string; state: unknown }) {
  const earlier = /^\/connect(?:ed)?\/([^/]+)/.exec(pathname)?.[1];
  return earlier ? tripOf(earlier).from : { to: pathname + search, state };
}
