import { yaml } from "@codemirror/lang-yaml";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { minimalSetup } from "codemirror";
import { getNonce } from "get-nonce";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { errorMarks, type LineError, lineAt, setErrors } from "./errorMarks";
import classes from "./Files.module.css";
import { changeTo, withChanges } from "./text";
import { theme } from "./theme";

export interface Caret {
  line?: number;
  column?: number;
}

interface Props {
  path: string;
  value: string;
  readOnly: boolean;
  errors: LineError[];
  /** Where to put the caret. It moves each time that this is a new object. */
  caret?: Caret;
  onChange: (text: string) => void;
}

const access = new Compartment();

/** Left to type over highlighted text, Chrome copies its colour into an inline style, which the page's policy refuses. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** Edits one file, with each error on its line. Tab is left to the browser, so that the keyboard is never trapped. */
export function CodeEditor({ path, value, readOnly, errors, caret, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  // What the editor shows, with the line endings that it does not keep.
  const text = useRef(value);
  const report = useEffectEvent(onChange);

  useLayoutEffect(() => {
    const created = new EditorView({
      parent: parent.current ?? undefined,
      doc: text.current,
      extensions: [
        minimalSetup,
        lineNumbers(),
        // Only the lines in view are in the page, so the browser's own search would miss the rest.
        keymap.of(searchKeymap),
        /\.ya?ml$/i.test(path) ? yaml() : EditorView.lineWrapping,
        theme,
        errorMarks,
        typeOverSelection,
        access.of([]),
        EditorState.tabSize.of(2),
        EditorView.cspNonce.of(getNonce() ?? ""),
        EditorView.contentAttributes.of({ "aria-label": path || "No file", tabindex: "0" }),
        EditorView.updateListener.of(({ transactions }) => {
          for (const typed of transactions.filter((each) => each.docChanged && !each.annotation(Transaction.remote))) {
            text.current = withChanges(text.current, typed.changes);
            report(text.current);
          }
        }),
      ],
    });
    setView(created);
    return () => created.destroy();
  }, [path]);

  // The editor's own undo passes over what comes from elsewhere, such as another tab.
  useLayoutEffect(() => {
    if (!view || value === text.current) return;
    text.current = value;
    view.dispatch({
      changes: changeTo(view.state.doc.toString(), value),
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [view, value]);

  useLayoutEffect(() => {
    view?.dispatch({ effects: access.reconfigure(EditorState.readOnly.of(readOnly)) });
  }, [view, readOnly]);

  useEffect(() => {
    view?.dispatch({ effects: setErrors.of(errors) });
  }, [view, errors]);

  useEffect(() => {
    if (!view || !caret) return;
    const { from, to } = lineAt(view.state.doc, caret.line);
    const anchor = Math.min(from + (caret.column ?? 1) - 1, to);
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    view.focus();
  }, [view, caret]);

  return <div ref={parent} className={classes.code} />;
}
