import type { Reply } from "./client";
import { ApiError } from "./problem";
import type { Schema } from "./types";

/** Rejects, as not found, a reply that is empty because a filter names nothing. */
export async function refuseUnknown<Body extends { unknown?: Schema<"FieldError">[] }>(reply: Reply<Body>) {
  const { data } = await reply;
  if (!data?.unknown) return { data };
  const detail = `Check the filters: ${data.unknown.map(({ message }) => message).join("; ")}.`;
  throw new ApiError({ title: "Not found", status: 404, code: "not_found", detail, requestId: "" });
}
