import { Anchor, Select, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import type { Schema } from "@/api/types";
import { CopyBlock } from "@/components/CopyBlock";
import { Section } from "@/components/Section";
import { shellWord } from "@/lib/format";
import { agentOptions } from "@/lib/labels";
import { paths } from "@/lib/paths";
import { EditorPreview } from "./EditorPreview";

export const runSectionId = "run";

/** What `loadout link` takes, with the repository's file of each editor that has one. */
const editors = [
  { value: "cursor", label: "Cursor", file: ".cursor/mcp.json" },
  { value: "vscode", label: "VS Code", file: ".vscode/mcp.json" },
  { value: "claude-desktop", label: "Claude Desktop" },
  { value: "windsurf", label: "Windsurf" },
  { value: "zed", label: "Zed", file: ".zed/settings.json" },
  { value: "kiro", label: "Kiro", file: ".kiro/settings/mcp.json" },
];

const choices = [
  { group: "In a terminal", items: agentOptions.filter(({ value }) => value !== "editor") },
  { group: "In an editor", items: editors.map(({ value, label }) => ({ value, label })) },
];

function describe(editor?: (typeof editors)[number]): string {
  if (!editor)
    return "This starts the agent with exactly these servers. To set up an editor instead, choose it from the list.";
  return editor.file
    ? `Run this once in your repository. It adds one entry to ${editor.file}, which holds no secret, so you can commit it.`
    : `Run this once in your repository. It adds one entry, which holds no secret, to your own settings of ${editor.label}.`;
}

export function RunSection({ environment }: { environment: Schema<"Environment"> }) {
  const { project, name, defaultAgent = "claude" } = environment;
  const [agent, setAgent] = useState<string>(defaultAgent === "editor" ? "cursor" : defaultAgent);
  const editor = editors.find(({ value }) => value === agent);
  const place = `--project ${project} --environment ${name}`;
  return (
    <Section
      title="Run an agent"
      description={describe(editor)}
      actions={
        <Select
          aria-label="Agent"
          size="xs"
          w={150}
          maxDropdownHeight={440}
          data={choices}
          value={agent}
          onChange={(chosen) => chosen && setAgent(chosen)}
        />
      }
    >
      <Stack gap={8} id={runSectionId}>
        {editor ? (
          <>
            <CopyBlock label="the link command">{`loadout link ${agent} ${place}`}</CopyBlock>
            <EditorPreview environment={environment} editor={editor.label} />
          </>
        ) : (
          <CopyBlock label="the exec command">{`loadout exec ${place} -- ${agent}`}</CopyBlock>
        )}
        <Text size="xs" c="dimmed" mt={4}>
          On a new machine, log in first, which you approve in the browser.
          {!editor && (
            <>
              {" "}
              CI sets LOADOUT_URL instead, and has a service user's identity or an{" "}
              <Anchor component={Link} to={paths.tokens}>
                API token
              </Anchor>
              .
            </>
          )}
        </Text>
        <CopyBlock label="the login command">{`loadout login ${shellWord(window.location.origin)}`}</CopyBlock>
      </Stack>
    </Section>
  );
}
