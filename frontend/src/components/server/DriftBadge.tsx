import { useQuery } from "@tanstack/react-query";
import { driftsQuery } from "@/api/servers";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { count } from "@/lib/format";

/** Brings a changed pinned tool to a manager's notice in a list. */
export function DriftBadge({ server }: { server: Schema<"Server"> }) {
  const { isEnabled, data } = useQuery(driftsQuery(server));
  const changed = isEnabled && data?.items.length;
  return changed ? <Badge tone="warn">{count(changed, "tool")} changed</Badge> : null;
}
