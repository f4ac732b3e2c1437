import { Stack } from "@mantine/core";
import { type UseQueryResult, useMutation } from "@tanstack/react-query";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ChangeDiff } from "@/components/ChangeDiff";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Time } from "@/components/Time";

interface Props {
  drifts: UseQueryResult<Schema<"ToolDriftPage">, unknown>;
  /** The allow-list whose pins are in question: the server's, or a binding's. */
  rules?: Schema<"ToolRule">[];
  owner: "server" | "binding";
  denied?: string;
  save: (rules: Schema<"ToolRule">[]) => Promise<unknown>;
}

function nextStep({ pinnedBy }: Schema<"ToolDrift">, owner: Props["owner"]) {
  if (!pinnedBy.includes(owner)) return "The server pins it, so its managers must accept the change.";
  return pinnedBy.length > 1
    ? "The server pins it too: new tasks get it once both you and its managers have accepted."
    : "Accepting pins the new version for new tasks.";
}

/** The pinned tools that their server now describes differently, each with its diff to accept. */
export function ToolDrifts({ drifts, rules = [], owner, denied, save }: Props) {
  const accept = useMutation({
    mutationFn: ({ tool, seenDigest }: Schema<"ToolDrift">) =>
      save(rules.map((rule) => (rule.name === tool ? { ...rule, digest: seenDigest } : rule))),
  });
  return (
    <>
      {drifts.isEnabled &&
        drifts.data?.items.map((drift) => (
          <Notice key={drift.tool + drift.seenDigest} tone="warn" title={`The pinned tool ${drift.tool} has changed`}>
            <Stack gap="xs" align="flex-start">
              <span>
                The change was seen <Time value={drift.seenAt} />, and agents do not get this tool.{" "}
                {nextStep(drift, owner)}
              </span>
              <ChangeDiff changes={drift.changes} />
              {drift.pinnedBy.includes(owner) && (
                <ActionButton
                  size="xs"
                  variant="default"
                  denied={denied}
                  loading={accept.isPending && accept.variables === drift}
                  onClick={() => accept.mutate(drift)}
                >
                  Accept
                </ActionButton>
              )}
            </Stack>
          </Notice>
        ))}
      <ProblemNotice error={accept.error ?? drifts.error} />
    </>
  );
}
