import { useState } from "react";
import type { Files } from "../packageFiles";
import { merge } from "./merge";

interface Step {
  before: Files;
  after: Files;
  /** The file that it typed in. More typing there belongs to the same step. */
  typingIn?: string;
}

type Direction = "undo" | "redo";

const maxUndone = 100;

/** This tab's own edits. Other tabs share the draft, so a step is taken back out of the files as they are by then. */
export function useHistory() {
  const [steps, setSteps] = useState<Record<Direction, Step[]>>({ undo: [], redo: [] });
  return {
    record(step: Step) {
      setSteps(({ undo }) => {
        const last = undo.at(-1);
        const goesOn = step.typingIn && step.typingIn === last?.typingIn && step.before === last.after;
        return {
          undo: goesOn ? undo.with(-1, { ...last, after: step.after }) : [...undo.slice(1 - maxUndone), step],
          redo: [],
        };
      });
    },
    can: (direction: Direction) => steps[direction].length > 0,
    /** Returns the files without the last step. One that clashes throws, and is forgotten so that the next can be tried. */
    travel(direction: Direction, current: Files): Files {
      const { before, after } = steps[direction].at(-1) as Step;
      const back = direction === "undo" ? "redo" : "undo";
      const rest = { ...steps, [direction]: steps[direction].slice(0, -1) };
      setSteps(rest);
      const next = merge(after, before, current);
      setSteps({ ...rest, [back]: [...rest[back], { before: current, after: next }] });
      return next;
    },
  };
}
