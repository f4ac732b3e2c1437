import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import { revealHidden } from "./format";

type Row = Schema<"Row">;
export type RowMode = "literal" | "secret" | "host";

export const hostPrefix = "env:";

/** A row whose secret is "" is in Secret mode with nothing chosen yet. */
export function modeOf(row: Row): RowMode {
  if (row.secret !== undefined) return "secret";
  return row.value?.startsWith(hostPrefix) ? "host" : "literal";
}

export function withMode({ name, prefix, suffix }: Row, mode: RowMode): Row {
  if (mode === "literal") return { name, value: "" };
  return mode === "secret" ? { name, secret: "", prefix, suffix } : { name, value: hostPrefix, prefix, suffix };
}

/** A row's value with its reference shown as a reference. */
export function describeValue(row: Row): string {
  const inner = { literal: row.value ?? "", secret: `‹secret ${row.secret}›`, host: `‹${row.value}›` }[modeOf(row)];
  return revealHidden(`${row.prefix ?? ""}${inner}${row.suffix ?? ""}`);
}

/** Readies a form's list of rows for the API. */
export type ReadyRows = (field: string, rows?: Row[]) => Row[];

/** Rows as they stand, to ask for their warnings. */
export const unfinishedRows: ReadyRows = (_, rows = []) => rows.map((row) => ({ ...row, name: row.name.trim() }));

/** Rows to save. The API would take a Secret row with nothing chosen for an empty literal. */
export const finishedRows: ReadyRows = (field, rows = []) => {
  const unchosen = rows.findIndex((row) => row.secret === "");
  if (unchosen >= 0) throw fieldError(`${field}[${unchosen}].secret`, "choose a secret");
  return unfinishedRows(field, rows);
};
