import { useSearchParams } from "react-router";
import { shellWord } from "@/lib/format";

const filters = ["project", "environment", "user", "server", "tool", "outcome", "task"] as const;

export const periods = {
  "1h": { label: "Last hour", hours: 1 },
  "24h": { label: "Last 24 hours", hours: 24 },
  "7d": { label: "Last 7 days", hours: 7 * 24 },
  "30d": { label: "Last 30 days", hours: 30 * 24 },
  "90d": { label: "Last 90 days", hours: 90 * 24 },
};

type Period = keyof typeof periods;

/** The calls that the URL asks for: those of a period up to now, or else those from since to until. */
export type CallSearch = Partial<Record<(typeof filters)[number] | "since" | "until", string> & { period: Period }>;

export function searchOf(params: URLSearchParams): CallSearch {
  const search: CallSearch = {};
  for (const name of [...filters, "since", "until"] as const) search[name] = params.get(name) || undefined;
  // Left open, a chart's period would differ from the list's.
  const end = Date.parse(search.until ?? "");
  if (!search.since && end) search.since = new Date(end - periods["7d"].hours * 3_600_000).toISOString();
  if (search.since || search.until) return search;
  const period = params.get("period") ?? "";
  return { ...search, period: Object.hasOwn(periods, period) ? (period as Period) : "7d" };
}

export function useCallSearch(): CallSearch {
  return searchOf(useSearchParams()[0]);
}

export function isFiltered(search: CallSearch): boolean {
  return filters.some((name) => search[name]);
}

/** The search as the API takes it. */
export function queryOf({ period, ...query }: CallSearch, now = Date.now()) {
  return period ? { ...query, since: new Date(now - periods[period].hours * 3_600_000).toISOString() } : query;
}

/** The command that writes the same calls as CSV. */
export function exportCommand({ period, ...search }: CallSearch): string {
  const flags = Object.entries({ ...search, since: period ?? search.since }).flatMap(([name, value]) =>
    value ? [`--${name} ${shellWord(value)}`] : [],
  );
  return ["loadout calls", ...(search.project ? [] : ["--all-projects"]), ...flags, "--csv > calls.csv"].join(" ");
}
