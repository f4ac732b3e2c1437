import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useOutletContext } from "react-router";
import { messagesAbout, problemOf } from "@/api/problem";
import { useMe } from "@/api/queries";
import { denial } from "@/lib/permissions";
import { useDrafts } from "../drafts";
import { changedFiles, type Files } from "../packageFiles";
import { applyEdits, type Edit, useCheck } from "./check";
import { withPending } from "./pending";
import { useHistory } from "./useHistory";

/** What an editor is opened on. */
export interface Opened {
  name: string;
  /** The package's published versions, newest first. */
  versions: string[];
  /** The version in view. A new package has none. */
  version?: string;
  published: Files;
}

/** Why an edit that was made in place, or an undo, was not applied. */
interface Failure {
  error: unknown;
  edits: Edit[];
}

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
  const history = useHistory();
  const [failure, setFailure] = useState<Failure>();
  const [pending, setPending] = useState<Edit[]>([]);

  function keep(next: Files) {
    const isPublished = opened.versions.includes(version ?? "") && changedFiles(published, next).length === 0;
    drafts.set(name, isPublished ? undefined : { base: version, files: next });
  }

  function setFiles(next: Files, typingIn?: string) {
    history.record({ before: latest(), after: next, typingIn });
    keep(next);
  }

  function travel(direction: "undo" | "redo") {
    if (!history.can(direction) || pending.length > 0 || denied) return undefined;
    return () => {
      setFailure(undefined);
      try {
        keep(history.travel(direction, latest()));
      } catch (error) {
        setFailure({ error, edits: [] });
      }
    };
  }

  // The API stores nothing, so an edit counts only here, once its reply has come, however often it was sent.
  async function applyNow(edits: Edit[]): Promise<void> {
    const sent = latest();
    const edited = await applyEdits(sent, edits);
    // What was changed meanwhile, as by another tab, must not be overwritten.
    return latest() === sent ? setFiles(edited.files) : applyNow(edits);
  }
  const queued = { scope: { id: `package/${name}` }, meta: { refresh: false } };
  const forDialog = useMutation({ ...queued, mutationFn: applyNow });
  const inPlace = useMutation({
    ...queued,
    mutationFn: applyNow,
    onError: (error, edits) => setFailure({ error, edits }),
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
    failure: failure?.error,
    /** The API's complaint about a field of the last edit in place, if that edit was of this flow or node. */
    errorIn: (place: Pick<Edit, "flow" | "node">, field: string) =>
      failure?.edits.some(({ flow, node }) => flow === place.flow && node === place.node)
        ? messagesAbout(field, problemOf(failure.error)?.errors)
        : undefined,
    dismissFailure: () => setFailure(undefined),
    /** Makes edits in place: they show at once, and are taken back if the API refuses them. */
    edit(...edits: Edit[]) {
      const isQueued = JSON.stringify(pending.slice(-edits.length)) === JSON.stringify(edits);
      if (edits.length === 0 || isQueued) return;
      setFailure(undefined);
      setPending((now) => [...now, ...edits]);
      inPlace.mutate(edits);
    },
    /** Makes edits for a form, which shows a refusal itself. */
    submit: (...edits: Edit[]) => forDialog.mutateAsync(edits),
    setFiles,
    writeFile: (path: string, text: string) => setFiles({ ...latest(), [path]: text }, path),
    removeFile(path: string) {
      const { [path]: removed, ...others } = latest();
      if (removed !== undefined) setFiles(others);
    },
    undo: travel("undo"),
    redo: travel("redo"),
    /** Forgets the draft, unless it has been edited again meanwhile. */
    dropDraft: () => latest() === files && drafts.set(name, undefined),
  };
}

export type Editor = ReturnType<typeof useEditorState>;

export function useEditor() {
  return useOutletContext<Editor>();
}
