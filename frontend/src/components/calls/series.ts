import type { Schema } from "@/api/types";

export type Measure = "calls" | "errors" | "meanDurationMs";

/** Some calls over time, in one colour. */
export interface Series {
  label: string;
  color: string;
  /** What a filter takes to keep just these calls, if any does. */
  name?: string;
  buckets: Schema<"CallBucket">[];
}

/** What a mark of a chart stands for. */
export interface Mark {
  since: string;
  until: string;
  name?: string;
  outcome?: string;
}

/** The outcomes that the API counts as errors. */
export const errorOutcomes = "error,refused,failed";

/** Colours that can be told apart, and from the page, in both themes. */
export const seriesColors = [
  "light-dark(#12806e, #55c2ab)",
  "light-dark(#3567c9, #7fa9f5)",
  "light-dark(#c77700, #f0b354)",
  "light-dark(#8b4fc2, #c29bee)",
  "light-dark(#c9437c, #f28ab5)",
  "light-dark(#6b8e12, #b4d45a)",
  "light-dark(#1792b8, #6fd3ee)",
  "light-dark(#8a5a3c, #c9a084)",
] as const;

export const restColor = "light-dark(#8a9491, #7d8784)";
