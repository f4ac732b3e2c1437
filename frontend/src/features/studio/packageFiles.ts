/** A package's folder: each file's text, by its path. */
export type Files = Record<string, string>;

/** The paths that differ between two sets of files. */
export function changedFiles(before: Files, after: Files) {
  return Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    .sort()
    .map(
      (path) =>
        ({
          path,
          kind: !Object.hasOwn(before, path) ? "added" : Object.hasOwn(after, path) ? "changed" : "removed",
        }) as const,
    );
}
