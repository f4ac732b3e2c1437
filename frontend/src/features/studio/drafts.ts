import { useSyncExternalStore } from "react";
import { useMe } from "@/api/queries";
import type { Files } from "./packageFiles";

/** Unpublished work on one package. */
export interface Draft {
  /** The version that it began from. A new package has none. */
  base?: string;
  files: Files;
  /** Says that the browser refused to store it, so that it lasts only as long as this tab. */
  fragile?: boolean;
}

const prefix = "loadout-draft/";
const listeners = new Set<() => void>();
let drafts = new Map<string, Draft>();

function remember(key: string, draft: Draft | undefined) {
  drafts = new Map(drafts);
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  for (const listener of listeners) listener();
}

function load(key: string | null) {
  if (key?.startsWith(prefix)) remember(key, JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined);
}

function save(key: string, draft: Draft | undefined) {
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
    remember(key, draft);
  } catch {
    remember(key, draft && { ...draft, fragile: true });
  }
}

Object.keys(localStorage).forEach(load);
// Two tabs on one package share its draft, so that neither overwrites the other's work.
window.addEventListener("storage", ({ key }) => load(key));
window.addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(({ fragile }) => fragile)) event.preventDefault();
});

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** The user's drafts. The browser keeps them, so they outlast a reload, a visit elsewhere and a sign-out. */
export function useDrafts() {
  const own = `${prefix}${useMe().id}/`;
  const keys = [...useSyncExternalStore(subscribe, () => drafts).keys()];
  return {
    names: keys.filter((key) => key.startsWith(own)).map((key) => key.slice(own.length)),
    get: (name: string) => drafts.get(own + name),
    set: (name: string, draft: Draft | undefined) => save(own + name, draft),
  };
}
