import type { Schema } from "@/api/types";
import { Notice } from "@/components/Notice";
import { count } from "@/lib/format";

const mostListed = 5;

export function Warnings({ warnings }: { warnings: Schema<"Warning">[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn" role="status">
      {warnings.slice(0, mostListed).map(({ field, message }) => (
        <div key={field + message}>{message}</div>
      ))}
      {warnings.length > mostListed && `And ${count(warnings.length - mostListed, "other")}.`}
    </Notice>
  );
}
