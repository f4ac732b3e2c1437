import { VisuallyHidden } from "@mantine/core";
import type { Schema } from "@/api/types";
import { revealHidden } from "@/lib/format";
import classes from "./ChangeDiff.module.css";

function show(value: unknown): string {
  if (typeof value === "string") return revealHidden(value);
  const lines = Array.isArray(value) ? value.map((item) => JSON.stringify(item)) : [JSON.stringify(value, null, 2)];
  return revealHidden(lines.join("\n"));
}

/** Each changed field, with what it was and what it is. */
export function ChangeDiff({ changes }: { changes: Schema<"Change">[] }) {
  if (changes.length === 0) return null;
  return (
    <div className={classes.diff}>
      {changes.map(({ field, before, after }) => (
        <div key={field}>
          <div className={classes.field}>{field}</div>
          {before != null && (
            <del className={classes.side} data-tone="bad">
              <VisuallyHidden>Before: </VisuallyHidden>
              {show(before)}
            </del>
          )}
          {after != null && (
            <ins className={classes.side} data-tone="good">
              <VisuallyHidden>After: </VisuallyHidden>
              {show(after)}
            </ins>
          )}
        </div>
      ))}
    </div>
  );
}
