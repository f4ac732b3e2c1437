import type { Schema } from "@/api/types";
import { Badge, type Tone } from "@/components/Badge";

const looks: Record<Schema<"TaskStatus">, { label: string; tone: Tone }> = {
  active: { label: "Active", tone: "good" },
  lapsed: { label: "Lapsed", tone: "warn" },
  ended: { label: "Ended", tone: "neutral" },
  revoked: { label: "Revoked", tone: "bad" },
  expired: { label: "Expired", tone: "warn" },
};

export const statusOptions = Object.entries(looks).map(([value, { label }]) => ({ value, label }));

export function statusLabel(status: Schema<"TaskStatus">): string {
  return looks[status].label;
}

/** A lapsed task is not: it is active again once its lease is renewed. */
export function isFinished(status: Schema<"TaskStatus">): boolean {
  return status !== "active" && status !== "lapsed";
}

export function StatusBadge({ status }: { status: Schema<"TaskStatus"> }) {
  return (
    <Badge dot tone={looks[status].tone}>
      {statusLabel(status)}
    </Badge>
  );
}

/** An ID starts with its time, so its end is what tells two tasks apart. */
export function taskName({ id, label }: { id: string; label: string }): string {
  return label.trim() || `Task ${id.slice(-8)}`;
}
