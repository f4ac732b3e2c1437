/** The editor knows one line ending. A file may have others, even mixed, and must keep them. */

import type { ChangeSet } from "@codemirror/state";

/** Makes the editor's changes in the file's own text. A new line ends in CRLF if any in the file does. */
export function withChanges(text: string, changes: ChangeSet): string {
  let pair = text.indexOf("\r\n");
  const ending = pair < 0 ? "\n" : "\r\n";
  let pairsPassed = 0;
  // The editor counts a CRLF as one character. Positions come in order, so the text is read once.
  function offsetOf(position: number): number {
    for (; pair >= 0 && pair < position + pairsPassed; pairsPassed++) pair = text.indexOf("\r\n", pair + 2);
    return position + pairsPassed;
  }
  let changed = "";
  let done = 0;
  changes.iterChanges((from, to, _newFrom, _newTo, inserted) => {
    changed += text.slice(done, offsetOf(from)) + inserted.sliceString(0, undefined, ending);
    done = offsetOf(to);
  });
  return changed + text.slice(done);
}

/** The one change that makes the editor show a file. It leaves the rest alone, and so the caret and the undo history. */
export function changeTo(shown: string, file: string) {
  const wanted = file.replaceAll(/\r\n?/g, "\n");
  const shorter = Math.min(shown.length, wanted.length);
  let start = 0;
  while (start < shorter && shown[start] === wanted[start]) start++;
  let end = 0;
  while (end < shorter - start && shown.at(-1 - end) === wanted.at(-1 - end)) end++;
  return { from: start, to: shown.length - end, insert: wanted.slice(start, wanted.length - end) };
}
