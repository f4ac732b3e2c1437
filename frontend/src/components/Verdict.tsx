import type { Schema } from "@/api/types";
import { count } from "@/lib/format";
import { Notice } from "./Notice";

/** Whether a launch would go ahead, and with how many servers. */
export function Verdict({
  preview: { ok, snapshot, unresolved },
  agent,
}: {
  preview: Schema<"Preview">;
  agent: string;
}) {
  return ok ? (
    <Notice tone="good" role="status" title="Ready to launch">
      {agent} gets {count(snapshot.servers.length, "MCP server")}
      {snapshot.withheld.length > 0 && `, and goes without ${snapshot.withheld.length}`}.
    </Notice>
  ) : (
    <Notice tone="bad" role="status" title="This launch would be refused">
      {count(unresolved.length, "required MCP is", "required MCPs are")} unavailable to {agent}.
    </Notice>
  );
}
