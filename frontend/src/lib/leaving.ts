import { createStore } from "./store";

/** Something on the page that leaving would lose, and how to ask about that. */
export interface Guard {
  title: string;
  text: string;
  stay: string;
  leave: string;
  /** It is in a dialog, which covers every link, and which may itself go to another page when it is done. */
  inDialog?: boolean;
}

/** The guards that are mounted, the topmost last. The router takes only one blocker, which serves them all. */
export const guards = createStore<Guard[]>([]);

export const unsavedEdits: Guard = {
  title: "Discard your changes?",
  text: "They have not been saved.",
  stay: "Keep editing",
  leave: "Discard",
};
