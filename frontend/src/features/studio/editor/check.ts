import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "@/api/client";
import { ApiError, problemOf } from "@/api/problem";
import { queryClient } from "@/api/queryClient";
import type { Schema } from "@/api/types";
import type { Files } from "../drafts";

export type Edit = Schema<"PackageEdit">;

// Files can be megabytes, which is too much to hash into a query's key at each keystroke.
const ids = new WeakMap<Files, number>();
let lastId = 0;

function checkQuery(files: Files) {
  if (!ids.has(files)) ids.set(files, ++lastId);
  return queryOptions({
    queryKey: ["package-check", ids.get(files)],
    queryFn: () => bodyOf(client.POST("/package-drafts", { body: { files } })),
    staleTime: "static",
    gcTime: 30_000,
  });
}

/** What the API reads in the files, asked again whenever the typing pauses. */
export function useCheck(files: Files) {
  const [settled] = useDebouncedValue(files, 250);
  return useQuery({ ...checkQuery(files), enabled: settled === files, placeholderData: keepPreviousData });
}

/** Has the API apply edits. Edits that would leave the package invalid are refused. */
export async function applyEdits(files: Files, edits: Edit[]): Promise<Schema<"Draft">> {
  const draft = await bodyOf(client.POST("/package-drafts", { body: { files, edits } })).catch(withPlainFields);
  const { errors } = draft;
  if (errors.length > 0) {
    throw new ApiError({ title: "Invalid", status: 422, code: "invalid", detail: "", requestId: "", errors });
  }
  queryClient.setQueryData(checkQuery(draft.files).queryKey, draft);
  return draft;
}

/** Turns `edits[0].template.url` into `url`, which is what a form calls it. */
function withPlainFields(error: unknown): never {
  const problem = problemOf(error);
  if (!problem?.errors) throw error;
  const errors = problem.errors.map((fault) => ({
    ...fault,
    field: fault.field.replace(/^edits\[\d+\]\.(template\.|refs\.)?/, ""),
  }));
  throw new ApiError({ ...problem, errors });
}
