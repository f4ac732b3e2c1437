import { type KeyboardEvent, useEffect, useMemo, useRef } from "react";
import classes from "./Files.module.css";

export interface Caret {
  line?: number;
  column?: number;
}

interface Props {
  label: string;
  value: string;
  readOnly: boolean;
  errors: (Caret & { message: string })[];
  /** Where to put the caret. It moves each time that this is a new object. */
  caret?: Caret;
  onChange: (text: string) => void;
}

const lineHeight = 20;

/** Starts a new line as far in as the one before. */
function keepIndent(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
  const { value, selectionStart } = event.currentTarget;
  const line = value.slice(0, selectionStart).split("\n").at(-1) ?? "";
  // Unlike setting the value, this keeps the browser's own undo.
  if (document.execCommand("insertText", false, `\n${line.match(/^ */)?.[0]}`)) event.preventDefault();
}

/** A text area with line numbers, and each error on its line. */
export function CodeEditor({ label, value, readOnly, errors, caret, onChange }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLTextAreaElement>(null);
  // A text area knows only LF, and one keystroke must not change every line's ending.
  const crlf = value.includes("\r\n");
  const text = value.replaceAll("\r\n", "\n");
  const lines = text.split("\n");
  const numbers = useMemo(
    () => Array.from({ length: lines.length }, (_, index) => index + 1).join("\n"),
    [lines.length],
  );
  const messages = Map.groupBy(errors, ({ line = 1 }) => Math.min(line, lines.length));

  useEffect(() => {
    if (!caret || !input.current) return;
    const { line = 1, column = 1 } = caret;
    const before = input.current.value.split("\n").slice(0, line - 1);
    const offset = before.reduce((sum, { length }) => sum + length + 1, column - 1);
    input.current.focus({ preventScroll: true });
    input.current.setSelectionRange(offset, offset);
    scroller.current?.scrollTo(0, (line - 5) * lineHeight);
  }, [caret]);

  return (
    <div ref={scroller} className={classes.code} style={{ lineHeight: `${lineHeight}px` }}>
      <div className={classes.sheet}>
        <pre className={classes.numbers} aria-hidden>
          {numbers}
        </pre>
        <div className={classes.text}>
          {/* This unseen copy gives the text area its size, so that it scrolls together with the numbers. */}
          <pre aria-hidden>{`${text}\n`}</pre>
          {[...messages].map(([line, faults]) => (
            <div
              key={line}
              className={classes.mark}
              data-tone="bad"
              data-line={line}
              style={{ top: (line - 1) * lineHeight }}
              aria-hidden
            >
              <span>{lines[line - 1]}</span>
              {faults.map(({ message }) => message).join("; ")}
            </div>
          ))}
          <textarea
            ref={input}
            aria-label={label}
            aria-invalid={errors.length > 0}
            wrap="off"
            spellCheck={false}
            autoCapitalize="off"
            autoCorrect="off"
            readOnly={readOnly}
            value={text}
            onKeyDown={keepIndent}
            onChange={({ currentTarget }) =>
              onChange(crlf ? currentTarget.value.replaceAll("\n", "\r\n") : currentTarget.value)
            }
          />
        </div>
      </div>
    </div>
  );
}
