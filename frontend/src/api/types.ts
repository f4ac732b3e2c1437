import type { components } from "./schema.gen";

/** A type of the API, by its name in the OpenAPI document. */
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

/** The collection that a server belongs to. */
export type Home = Pick<Schema<"Server">, "scope" | "project" | "environment" | "package" | "version">;

export interface Page<Item> {
  items: Item[];
  nextCursor?: string;
  /** The filters that name nothing. */
  unknown?: Schema<"FieldError">[];
}

export interface PageQuery {
  q?: string;
  cursor?: string;
  limit?: number;
}
