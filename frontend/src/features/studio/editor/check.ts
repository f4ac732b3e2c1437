import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "@/api/client";
import { invalid, unwrapping } from "@/api/problem";
import { queryClient } from "@/api/queryClient";
import type { Schema } from "@/api/types";
import type { Files } from "../packageFiles";

export type Edit = Schema<"PackageEdit">;

const ids = new WeakMap<Files, number>();
let lastId = 0;

/** Stands for files in a query's key. They can be megabytes, which is too much to hash at each keystroke. */
export function idOf(files: Files) {
  if (!ids.has(files)) ids.set(files, ++lastId);
  return ids.get(files);
}

function checkQuery(files: Files) {
  return queryOptions({
    queryKey: ["package-check", idOf(files)],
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

/** Turns `edits[0].template.url` into `url`, which is what a form calls it. */
const withPlainFields = unwrapping(({ field }) => ({
  field: field.replace(/^edits\[\d+\]\.(template\.|refs\.)?/, ""),
}));

/** Has the API apply edits. Edits that would leave the package invalid are refused. */
export async function applyEdits(files: Files, edits: Edit[]): Promise<Schema<"Draft">> {
  const draft = await bodyOf(client.POST("/package-drafts", { body: { files, edits } })).catch(withPlainFields);
  if (draft.errors.length > 0) throw invalid(draft.errors);
  queryClient.setQueryData(checkQuery(draft.files).queryKey, draft);
  return draft;
}
