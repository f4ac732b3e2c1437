import type { Schema } from "@/api/types";
import { Notice } from "@/components/Notice";
import { count } from "@/lib/format";

const maxListed = 5;

export function Warnings({ warnings }: { warnings: Schema<"Warning">[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn" role="status">
      {warnings.slice(0, maxListed).map(({ field, message }) => (
        <div key={field + message}>{message}</div>
      ))}
      {warnings.length > maxListed && `And ${count(warnings.length - maxListed, "other")}.`}
    </Notice>
  );
}
