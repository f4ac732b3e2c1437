import type { Schema } from "@/api/types";

type Bucket = Schema<"CallBucket">;

/** The period's buckets in order, quiet ones included, so that the bars sit on a true time axis. */
export function everyBucket({ bucketSeconds, buckets }: Schema<"CallStats">, hours: number, now: number): Bucket[] {
  const size = bucketSeconds * 1000;
  const byIndex = new Map(buckets.map((bucket) => [Math.floor(Date.parse(bucket.time) / size), bucket]));
  // The server's clock may differ from the browser's, and no bucket may be lost to that.
  const first = Math.min(Math.floor((now - hours * 3_600_000) / size) + 1, ...byIndex.keys());
  const last = Math.max(Math.floor(now / size), ...byIndex.keys());
  return Array.from({ length: last - first + 1 }, (_, offset) => {
    const index = first + offset;
    return byIndex.get(index) ?? { time: new Date(index * size).toISOString(), calls: 0, errors: 0, meanDurationMs: 0 };
  });
}

export function totals(buckets: Bucket[]) {
  const sum = (measure: (bucket: Bucket) => number) => buckets.reduce((total, bucket) => total + measure(bucket), 0);
  const calls = sum((bucket) => bucket.calls);
  return {
    calls,
    errors: sum((bucket) => bucket.errors),
    meanDurationMs: sum((bucket) => bucket.meanDurationMs * bucket.calls) / calls,
  };
}
