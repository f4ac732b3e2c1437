import { relativeTime } from "@/lib/format";

export function Time({ value }: { value: string }) {
  return (
    <time
      dateTime={value}
      title={new Date(value).toLocaleString()}
      style={{ display: "inline-block", width: "max-content", maxWidth: "100%" }}
    >
      {relativeTime(value)}
    </time>
  );
}
