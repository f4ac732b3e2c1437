import type { Schema } from "@/api/types";

type Bucket = Schema<"CallBucket">;

export function totals(buckets: Bucket[]) {
  const sum = (measure: (bucket: Bucket) => number) => buckets.reduce((total, bucket) => total + measure(bucket), 0);
  const calls = sum((bucket) => bucket.calls);
  return {
    calls,
    errors: sum((bucket) => bucket.errors),
    meanDurationMs: sum((bucket) => bucket.meanDurationMs * bucket.calls) / calls,
  };
}
