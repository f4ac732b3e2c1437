import { diffArrays } from "diff";
import { changedFiles, type Files } from "../packageFiles";

/** Replaces the lines from one index up to another. */
interface Hunk {
  from: number;
  to: number;
  lines: string[];
}

/** Comparing takes the square of the lines that differ. Past this many, two texts count as clashing. */
const maxEditLength = 2000;

const linesOf = (text: string) => text.split(/(?<=\n)/);

/** Makes the change from base to wanted in the current files, keeping what else has changed there. It throws on a clash. */
export function merge(base: Files, wanted: Files, current: Files): Files {
  if (current === base) return wanted;
  const merged = new Map(Object.entries(current));
  for (const { path } of changedFiles(base, wanted)) {
    const [was, mine, theirs] = [base, wanted, current].map((files) =>
      Object.hasOwn(files, path) ? files[path] : undefined,
    );
    if (theirs === was || theirs === mine) {
      if (mine === undefined) merged.delete(path);
      else merged.set(path, mine);
      continue;
    }
    const text = was !== undefined && mine !== undefined && theirs !== undefined && mergeText(was, mine, theirs);
    if (text === false)
      throw new Error(`Another tab has changed the same part of ${path} since, so it stays as it is.`);
    merged.set(path, text);
  }
  return Object.fromEntries(merged);
}

function mergeText(base: string, mine: string, theirs: string): string | false {
  const lines = linesOf(base);
  const hunks = [mine, theirs].flatMap((text) => hunksOf(lines, linesOf(text))).sort((a, b) => a.from - b.from);
  let merged = "";
  let done = 0;
  for (const [index, hunk] of hunks.entries()) {
    // Lines that touch clash too: in YAML, the second may belong to the first.
    if (index > 0 && hunk.from <= done) return false;
    merged += lines.slice(done, hunk.from).join("") + hunk.lines.join("");
    done = hunk.to;
  }
  return merged + lines.slice(done).join("");
}

function hunksOf(base: string[], changed: string[]): Hunk[] {
  const parts = diffArrays(base, changed, { maxEditLength });
  if (!parts) return [{ from: 0, to: base.length, lines: changed }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const to = added ? at : at + value.length;
    if (added || removed) {
      const before = hunks.at(-1)?.to === at ? hunks.pop() : undefined;
      hunks.push({ from: before?.from ?? at, to, lines: added ? value : (before?.lines ?? []) });
    }
    at = to;
  }
  return hunks;
}
