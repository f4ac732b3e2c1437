import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { count, duration } from "@/lib/format";

export function ServerBadges({ server }: { server: Schema<"Server"> }) {
  return (
    <>
      {server.trusted && <Badge tone="good">Trusted</Badge>}
      {!server.trusted && server.needsTrust && (
        <Badge tone="warn">{server.unreviewed ? "Changed since review" : "Untrusted"}</Badge>
      )}
      <Badge dot tone={server.enabled ? "good" : "neutral"}>
        {server.enabled ? "Enabled" : "Disabled"}
      </Badge>
    </>
  );
}

/** Brings a changed pinned tool to a manager's notice in a list. */
export function DriftBadge({ server: { changedTools } }: { server: Schema<"Server"> }) {
  return changedTools ? <Badge tone="warn">{count(changedTools, "tool")} changed</Badge> : null;
}

export function TestSummary({ result }: { result?: Schema<"TestResult"> }) {
  if (!result) return <span style={{ color: "var(--text-dim)", whiteSpace: "nowrap" }}>Not tested</span>;
  if (!result.ok) return <Badge tone="bad">Failed: {result.code?.replaceAll("_", " ")}</Badge>;
  return (
    <span style={{ whiteSpace: "nowrap" }}>
      {duration(result.latencyMs)} · offers {count(result.toolCount, "tool")}
    </span>
  );
}
