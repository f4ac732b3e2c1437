import { Stack } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ChangeDiff } from "@/components/ChangeDiff";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Time } from "@/components/Time";

interface Props {
  home: Home;
  name: string;
  /** The allow-list whose pins are in question: the server's, or a binding's. */
  rules?: Schema<"ToolRule">[];
  denied?: string;
  save: (rules: Schema<"ToolRule">[]) => Promise<unknown>;
}

/** The pinned tools that their server now describes differently, each with its diff to accept. */
export function ToolDrifts({ home, name, rules = [], denied, save }: Props) {
  const servers = serversIn(home);
  const pins = new Map(rules.map((rule) => [rule.name, rule.digest]));
  const drifts = useQuery({
    queryKey: [...servers.key, name, "drifts"],
    queryFn: () => servers.drifts(name),
    enabled: rules.some((rule) => rule.digest),
  });
  const accept = useMutation({
    mutationFn: ({ tool, seenDigest }: Schema<"ToolDrift">) =>
      save(rules.map((rule) => (rule.name === tool ? { ...rule, digest: seenDigest } : rule))),
  });
  return (
    <>
      {drifts.data
        ?.filter((drift) => pins.get(drift.tool) === drift.pinnedDigest)
        .map((drift) => (
          <Notice key={drift.tool + drift.seenDigest} tone="warn" title={`The pinned tool ${drift.tool} has changed`}>
            <Stack gap="xs" align="flex-start">
              <span>
                The change was seen <Time value={drift.seenAt} />, and agents do not get this tool. Accepting pins the
                new version for new tasks.
              </span>
              <ChangeDiff changes={drift.changes} />
              <ActionButton
                size="xs"
                denied={denied}
                loading={accept.isPending && accept.variables === drift}
                onClick={() => accept.mutate(drift)}
              >
                Accept
              </ActionButton>
            </Stack>
          </Notice>
        ))}
      <ProblemNotice error={accept.error ?? (denied ? null : drifts.error)} />
    </>
  );
}
