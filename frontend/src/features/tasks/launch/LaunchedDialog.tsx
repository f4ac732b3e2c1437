import { Text } from "@mantine/core";
import { apiBase } from "@/api/client";
import type { Schema } from "@/api/types";
import { CopyBlock } from "@/components/CopyBlock";
import { Section } from "@/components/Section";
import { ShownOnceDialog } from "@/components/ShownOnceDialog";
import { HealthWarnings } from "@/components/server/Health";
import { shellWord } from "@/lib/format";
import { limitFlags } from "./request";

export function LaunchedDialog({ task, onClose }: { task: Schema<"Task">; onClose: () => void }) {
  const { token = "", agent, project, environment } = task;
  const { origin } = window.location;
  const exec = `LOADOUT_URL=${shellWord(origin)} \\\nLOADOUT_TASK_TOKEN=${shellWord(token)} \\\nloadout exec -- ${agent}`;
  const link = `loadout link cursor --project ${project} --environment ${environment}`;
  const limits = limitFlags(task.snapshot?.limits);
  const curl = `curl -H ${shellWord(`Authorization: Bearer ${token}`)} \\\n  ${shellWord(`${origin}${apiBase}/tasks/self/config`)}`;
  return (
    <ShownOnceDialog title="Task launched" token={token} closeLabel="Open the task" onClose={onClose}>
      <HealthWarnings warnings={task.warnings} />
      {agent === "editor" ? (
        <Section plain title="Link the editor" description="An editor launches its own tasks, and takes no token.">
          {limits ? (
            <CopyBlock label="the command">{[link, ...limits].join(" ")}</CopyBlock>
          ) : (
            <Text size="sm">No flag of loadout link gives an editor these limits. Put them on a binding.</Text>
          )}
        </Section>
      ) : (
        <Section plain title="Run the agent" description="A restart with the same token gets the same servers.">
          <CopyBlock label="the command">{exec}</CopyBlock>
        </Section>
      )}
      <Text size="sm" c="dimmed" mb={-8}>
        Without the loadout binary, fetch the configuration:
      </Text>
      <CopyBlock label="the request">{curl}</CopyBlock>
    </ShownOnceDialog>
  );
}
