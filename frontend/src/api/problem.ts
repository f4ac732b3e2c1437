import type { Schema } from "./types";

/** A refusal from the API. */
export class ApiError extends Error {
  constructor(readonly problem: Schema<"Problem">) {
    super(problem.detail);
  }
}

export function problemOf(error: unknown): Schema<"Problem"> | undefined {
  return error instanceof ApiError ? error.problem : undefined;
}

export function hasStatus(error: unknown, status: number): boolean {
  return problemOf(error)?.status === status;
}

/** The messages about one field of a request, and about its elements if it is a list of plain values. */
export function messagesAbout(field: string, notes: { field?: string; message: string }[] = []): string | undefined {
  const about = notes.filter((note) => note.field === field || note.field?.replace(/\[\d+\]$/, "") === field);
  return [...new Set(about.map((note) => note.message))].join(" ") || undefined;
}

/** A complaint about one field, for the few things that the API is in no position to say. */
export function fieldError(field: string, message: string): ApiError {
  const errors = [{ field, message }];
  return new ApiError({ title: "Invalid", status: 422, code: "invalid", detail: message, requestId: "", errors });
}
