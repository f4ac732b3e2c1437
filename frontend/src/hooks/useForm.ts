import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { ifMatch, type Precondition } from "@/api/client";
import { hasStatus, messagesAbout, problemOf } from "@/api/problem";
import type { Schema } from "@/api/types";

interface Options<Values, Result> {
  /** What is stored now. Pass the live data: it is how a conflicting edit gets explained. */
  initial: Values;
  revision?: number;
  /** What the API has already found wrong with `initial`. */
  refused?: Schema<"FieldError">[];
  save: (values: Values, headers: Precondition) => Promise<Result>;
  onSaved?: (result: Result) => void;
}

type KeysOf<Values, Type> = {
  [Key in keyof Values]-?: NonNullable<Values[Key]> extends Type ? Key : never;
}[keyof Values] &
  string;

/** What a form's frame needs, whatever its values are. */
export interface FormState {
  dirty: boolean;
  saving: boolean;
  saved: boolean;
  failure: Error | null;
  /** What someone else changed, if that is why the save failed. */
  conflict?: Schema<"Change">[];
  /** Puts the user's edits on top of what is stored now. */
  rebase: () => void;
  /** Drops the edits, and the outcome of the last save. */
  reset: () => void;
  submit: () => void;
}

export interface Form<Values> extends FormState {
  values: Values;
  set: (edits: Partial<Values>) => void;
  /** The API's complaint about a field, such as `headers[0].secret`, until that field is edited. */
  error: (field: string) => string | undefined;
  /** Whether there is such a complaint about a field or any part of it. */
  invalid: (key: keyof Values) => boolean;
  /** Props for a text input. */
  text: (key: KeysOf<Values, string>) => {
    value: string;
    error?: string;
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => void;
  };
}

/** Holds a form's edits apart from what is stored, so that a failed save loses nothing. The API does the validating. */
export function useForm<Values extends object, Result>({
  initial,
  revision,
  refused = [],
  save,
  onSaved,
}: Options<Values, Result>): Form<Values> {
  const [draft, setDraft] = useState<{ base: Values; revision?: number; edits: Partial<Values> }>();
  const values = draft ? { ...draft.base, ...draft.edits } : initial;
  const mutation = useMutation({
    mutationFn: (sent: Values) => save(sent, ifMatch(draft ? draft.revision : revision)),
    onSuccess(result) {
      setDraft(undefined);
      onSaved?.(result);
    },
  });

  function set(edits: Partial<Values>) {
    setDraft((current) => ({ base: initial, revision, ...current, edits: { ...current?.edits, ...edits } }));
  }

  const keyOf = (field: string) => field.split(/[.[]/)[0] as keyof Values;
  const judged = mutation.error ? mutation.variables : initial;
  const isEdited = (key: keyof Values) => JSON.stringify(values[key]) !== JSON.stringify(judged?.[key]);
  const complaints = mutation.error ? (problemOf(mutation.error)?.errors ?? []) : refused;
  const faults = complaints.filter(({ field }) => !isEdited(keyOf(field)));
  const error = (field: string) => messagesAbout(field, faults);

  return {
    values,
    set,
    error,
    invalid: (key) => faults.some(({ field }) => keyOf(field) === key),
    text: (key) => ({
      value: (values[key] as string | undefined) ?? "",
      error: error(key),
      onChange: (event) => set({ [key]: event.currentTarget.value } as Partial<Values>),
    }),
    dirty: draft !== undefined,
    saving: mutation.isPending,
    saved: mutation.isSuccess && !draft,
    failure: mutation.error,
    conflict: hasStatus(mutation.error, 412)
      ? differences(draft?.base ?? mutation.variables ?? initial, initial)
      : undefined,
    rebase() {
      setDraft((current) => current && { ...current, base: initial, revision });
      mutation.reset();
    },
    reset() {
      setDraft(undefined);
      mutation.reset();
    },
    submit() {
      if (!mutation.isPending) mutation.mutate(values);
    },
  };
}

function differences<Values extends object>(before: Values, after: Values): Schema<"Change">[] {
  return (Object.keys({ ...before, ...after }) as (keyof Values & string)[])
    .filter((field) => JSON.stringify(before[field]) !== JSON.stringify(after[field]))
    .map((field) => ({ field, before: before[field], after: after[field] }) as Schema<"Change">);
}
