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
  denied?: string;
  save: (rules: Schema<"ToolRule">[]) => Promise<unknown>;
}

/** The pinned tools that their server now describes differently, each with its diff to accept. */
export function ToolDrifts({ drifts, rules = [], denied, save }: Props) {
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
                The change was seen <Time value={drift.seenAt} />, and agents do not get this tool. Accepting pins the
                new version for new tasks.
              </span>
              <ChangeDiff changes={drift.changes} />
              <ActionButton
                size="xs"
                variant="default"
                denied={denied}
                loading={accept.isPending && accept.variables === drift}
                onClick={() => accept.mutate(drift)}
              >
                Accept
              </ActionButton>
            </Stack>
          </Notice>
        ))}
      <ProblemNotice error={accept.error ?? drifts.error} />
    </>
  );
}
