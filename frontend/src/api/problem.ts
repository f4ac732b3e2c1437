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

export function invalid(errors: Schema<"FieldError">[]): ApiError {
  const detail = errors[0]?.message ?? "";
  return new ApiError({ title: "Invalid", status: 422, code: "invalid", detail, requestId: "", errors });
}

/** A complaint about one field, for the few things that the API is in no position to say. */
export function fieldError(field: string, message: string): ApiError {
  return invalid([{ field, message }]);
}

/** A `catch` for a request that wraps a form's values: it rewrites each fault as the form would know it. */
export function unwrapping(unwrap: (fault: Schema<"FieldError">) => Partial<Schema<"FieldError">>) {
  return (error: unknown): never => {
    const problem = problemOf(error);
    if (!problem?.errors) throw error;
    throw new ApiError({ ...problem, errors: problem.errors.map((fault) => ({ ...fault, ...unwrap(fault) })) });
  };
}
