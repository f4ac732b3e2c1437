import { useEffect, useRef } from "react";
import { ifMatch, type Precondition } from "@/api/client";
import type { Schema } from "@/api/types";
import { useForm } from "@/hooks/useForm";
import { type Layer, withAccepted } from "@/lib/toolRules";

/** A tool's change that has been accepted, and the revisions before and after that save. */
export interface Acceptance {
  drift: Schema<"ToolDrift">;
  before: number;
  after: number;
}

type Options<Values extends object, Result> = Parameters<typeof useForm<Values, Result>>[0];

/** A form with tool rules. A change that is accepted beside it joins its unsaved edits, and is no conflict. */
export function useRulesForm<Values extends Layer, Result>(options: Options<Values, Result>) {
  const successors = useRef(new Map<string | undefined, Precondition>());
  function pastAcceptances(headers: Precondition): Precondition {
    const next = successors.current.get(headers["If-Match"]);
    return next ? pastAcceptances(next) : headers;
  }
  const form = useForm({ ...options, save: (values, headers) => options.save(values, pastAcceptances(headers)) });

  // More may be ticked while an acceptance is being saved.
  const latest = useRef(form);
  useEffect(() => {
    latest.current = form;
    if (!form.dirty) successors.current.clear();
  });

  function onAccepted({ drift, before, after }: Acceptance) {
    const { dirty, values, set } = latest.current;
    if (!dirty || before === after) return;
    successors.current.set(ifMatch(before)["If-Match"], ifMatch(after));
    set({ tools: withAccepted(values.tools, drift) } as Partial<Values>);
  }
  return { form, onAccepted };
}
