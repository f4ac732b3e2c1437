import { Stack } from "@mantine/core";
import { type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { bindingRoute, saveBinding } from "@/api/bindings";
import { api, ifMatch } from "@/api/client";
import { driftsQuery, updateServer } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ChangeDiff } from "@/components/ChangeDiff";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Time } from "@/components/Time";
import type { Acceptance } from "@/components/tools/useRulesForm";
import { useEditDenial } from "@/hooks/useServerDenial";
import { type Rule, withAccepted } from "@/lib/toolRules";

interface Accepting {
  denied?: string;
  onAccepted?: (acceptance: Acceptance) => void;
}

export function ServerDrifts({ server, onAccepted }: Pick<Accepting, "onAccepted"> & { server: Schema<"Server"> }) {
  return (
    <ToolDrifts
      owner="server"
      drifts={useQuery(driftsQuery(server))}
      saved={server}
      denied={useEditDenial(server)}
      save={(tools) => updateServer(server, { tools })}
      onAccepted={onAccepted}
    />
  );
}

export function BindingDrifts({
  project,
  binding,
  ...accepting
}: Accepting & { project: string; binding: Schema<"Binding"> }) {
  const path = { project, ref: binding.ref };
  const drifts = api.useQuery("get", `${bindingRoute}/tool-drifts`, { params: { path } }, { enabled: binding.enabled });
  return (
    <ToolDrifts
      owner="binding"
      drifts={drifts}
      saved={binding}
      save={(tools) => saveBinding(path, { ...binding, tools }, ifMatch(binding.revision))}
      {...accepting}
    />
  );
}

interface Props extends Accepting {
  drifts: UseQueryResult<Schema<"ToolDriftPage">, unknown>;
  /** The server or the binding whose pins are in question. */
  saved: { tools?: Rule[]; revision: number };
  owner: "server" | "binding";
  save: (rules: Rule[]) => Promise<{ revision: number }>;
}

function nextStep({ pinnedBy }: Schema<"ToolDrift">, owner: Props["owner"]) {
  if (!pinnedBy.includes(owner)) return "The server pins it, so its managers must accept the change.";
  return pinnedBy.length > 1
    ? "The server pins it too: new tasks get it once both you and its managers have accepted."
    : "Accepting pins the new version for new tasks.";
}

/** The pinned tools that their server now describes differently, each with its diff to accept. */
function ToolDrifts({ drifts, saved, owner, denied, save, onAccepted }: Props) {
  const accept = useMutation({
    async mutationFn(drift: Schema<"ToolDrift">) {
      const { revision } = await save(withAccepted(saved.tools, drift));
      onAccepted?.({ drift, before: saved.revision, after: revision });
    },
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
