import { relativeTime } from "@/lib/format";

export function Time({ value }: { value: string }) {
  return (
    <time dateTime={value} title={new Date(value).toLocaleString()} style={{ whiteSpace: "nowrap" }}>
      {relativeTime(value)}
    </time>
  );
}
