import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useOutletContext } from "react-router";
import { useMe } from "@/api/queries";
import { denial } from "@/lib/permissions";
import { changedFiles, type Files, useDrafts } from "../drafts";
import { applyEdits, type Edit, useCheck } from "./check";
import { withPending } from "./pending";

/** What an editor is opened on. */
export interface Opened {
  name: string;
  /** The package's published versions, newest first. */
  versions: string[];
  /** The version in view. A new package has none. */
  version?: string;
  published: Files;
}

interface History {
  past: Files[];
  future: Files[];
  /** The file that the last step typed in. More typing there belongs to the same step. */
  typingIn?: string;
}

const mostUndone = 100;

export function useEditorState(opened: Opened) {
  const { name, version, published } = opened;
  const drafts = useDrafts();
  const draft = drafts.get(name);
  const otherDraft = draft && draft.base !== version ? draft : undefined;
  const denied =
    denial(useMe(), "packages:manage") ?? (otherDraft && "Publish or discard your draft of this package first.");
  // A queued edit runs after later renders, so it must read the files when its turn comes.
  const latest = () => (otherDraft ? published : (drafts.get(name)?.files ?? published));
  const files = latest();
  const check = useCheck(files);
  const [history, setHistory] = useState<History>({ past: [], future: [] });
  const [pending, setPending] = useState<Edit[]>([]);

  function keep(next: Files) {
    const isPublished = opened.versions.includes(version ?? "") && changedFiles(published, next).length === 0;
    drafts.set(name, isPublished ? undefined : { base: version, files: next });
  }

  function setFiles(next: Files, typingIn?: string) {
    const before = latest();
    setHistory((now) => ({
      past: typingIn && typingIn === now.typingIn ? now.past : [...now.past.slice(-mostUndone), before],
      future: [],
      typingIn,
    }));
    keep(next);
  }

  function travel(from: "past" | "future", to: "past" | "future") {
    const next = history[from].at(-1);
    if (!next || pending.length > 0 || denied) return undefined;
    return () => {
      setHistory({ past: [], future: [], [from]: history[from].slice(0, -1), [to]: [...history[to], files] });
      keep(next);
    };
  }

  const applyNow = async (edits: Edit[]) => setFiles((await applyEdits(latest(), edits)).files);
  const queued = { scope: { id: `package/${name}` }, meta: { refresh: false } };
  const forDialog = useMutation({ ...queued, mutationFn: applyNow });
  const [failure, setFailure] = useState<Error>();
  const inPlace = useMutation({
    ...queued,
    mutationFn: applyNow,
    onError: (error) => setFailure(error),
    onSettled: (_data, _error, edits) => setPending((now) => now.filter((edit) => !edits.includes(edit))),
  });

  const read = check.data?.manifest;
  return {
    ...opened,
    files,
    draft: otherDraft ? undefined : draft,
    otherDraft,
    denied,
    check,
    /** Absent while the files have errors. */
    manifest: useMemo(() => read && withPending(read, pending), [read, pending]),
    busy: pending.length > 0,
    /** Why the last edit that was made in place was not applied. */
    failure,
    dismissFailure: () => setFailure(undefined),
    /** Makes edits in place: they show at once, and are taken back if the API refuses them. */
    edit(...edits: Edit[]) {
      setFailure(undefined);
      setPending((now) => [...now, ...edits]);
      inPlace.mutate(edits);
    },
    /** Makes edits for a form, which shows a refusal itself. */
    submit: (...edits: Edit[]) => forDialog.mutateAsync(edits),
    setFiles,
    undo: travel("past", "future"),
    redo: travel("future", "past"),
    /** Forgets the draft, unless it has been edited again meanwhile. */
    dropDraft: () => latest() === files && drafts.set(name, undefined),
  };
}

export type Editor = ReturnType<typeof useEditorState>;

export function useEditor() {
  return useOutletContext<Editor>();
}
