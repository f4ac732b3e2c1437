import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

export interface LineError {
  line?: number;
  message: string;
}

export const setErrors = StateEffect.define<LineError[]>();

/** The line of that number, or the last: the text may have changed since it was checked. */
export function lineAt(doc: Text, number = 1) {
  return doc.line(Math.min(number, doc.lines));
}

class Message extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Message) {
    return other.text === this.text;
  }

  toDOM() {
    // A screen reader would take it for the file's text, and finds it in the list of errors.
    const properties = { className: "cm-errorMessage", textContent: this.text, ariaHidden: "true" };
    return Object.assign(document.createElement("span"), properties);
  }
}

function marksOf(doc: Text, errors: LineError[]): DecorationSet {
  const byLine = Map.groupBy(errors, ({ line }) => lineAt(doc, line).number);
  const marks = [...byLine].flatMap(([number, faults]) => {
    const { from, to } = doc.line(number);
    const widget = new Message(faults.map(({ message }) => message).join("; "));
    return [
      Decoration.line({ class: "cm-errorLine", attributes: { "data-tone": "bad" } }).range(from),
      Decoration.widget({ widget, side: 1 }).range(to),
    ];
  });
  return Decoration.set(marks, true);
}

/** Tints each line that has errors, and says them at its end. They follow the line until the next check. */
export const errorMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const errors = effects.find((effect) => effect.is(setErrors));
    return errors ? marksOf(newDoc, errors.value) : marks.map(changes);
  },
  provide: (field) => [
    EditorView.decorations.from(field),
    EditorView.contentAttributes.from(field, (marks) => ({ "aria-invalid": String(marks.size > 0) })),
  ],
});
