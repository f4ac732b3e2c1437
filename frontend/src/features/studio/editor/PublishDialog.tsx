import { Group, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { bodyOf, client } from "@/api/client";
import { Badge } from "@/components/Badge";
import { FormDialog } from "@/components/FormDialog";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { Panel } from "@/components/Section";
import { useForm } from "@/hooks/useForm";
import { paths } from "@/lib/paths";
import { changedFiles } from "../packageFiles";
import { Warnings } from "../Warnings";
import { applyEdits } from "./check";
import { nextVersion } from "./nextVersion";
import type { Editor } from "./useEditor";

const tones = { added: "good", changed: "warn", removed: "bad" } as const;

export function PublishDialog({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const navigate = useNavigate();
  const location = useLocation();
  const { name, files, published, manifest, versions, check } = editor;
  const [newest] = versions;
  const renamed = manifest && manifest.name !== name;
  // After a lost reply the list has the new version, and a retry must not suggest the one after it.
  const [taken] = useState(versions);
  const form = useForm({
    initial: { version: nextVersion(manifest?.version ?? "", renamed ? [] : taken) },
    async save(values) {
      const version = values.version.trim();
      const final =
        version === manifest?.version ? { files } : await applyEdits(files, [{ op: "setVersion", version }]);
      return bodyOf(client.POST("/packages", { body: { files: final.files } }));
    },
    async onSaved(saved) {
      const search = new URLSearchParams(location.search);
      search.set("version", saved.version);
      const pathname = saved.name === name ? location.pathname : paths.package(saved.name);
      await navigate({ pathname, search: `?${search}` }, { replace: true, state: { published: true } });
      editor.dropDraft();
      onClose();
    },
  });
  return (
    <FormDialog
      title={`Publish ${manifest?.name ?? name}`}
      submitLabel="Publish"
      denied={
        editor.busy || check.isPending || check.isPlaceholderData ? "Your last edit is being checked." : undefined
      }
      form={form}
      onClose={onClose}
    >
      <TextInput
        label="New version"
        description="A version never changes once it is published. Projects choose when to attach it."
        data-autofocus
        {...form.text("version")}
      />
      {renamed && (
        <Notice tone="warn" title="The package's name has changed">
          This publishes a version of {manifest.name}, and leaves {name} as it is.
        </Notice>
      )}
      {!renamed && !form.saving && newest && newest !== editor.version && (
        <Notice tone="warn" title={`Version ${newest} is newer than your draft's starting point`}>
          What changed in it is not in your draft.
        </Notice>
      )}
      <Warnings warnings={check.data?.warnings ?? []} />
      <Panel p="sm" flex="none">
        <Stack gap={6} component="ul" aria-label="Changed files" m={0} p={0}>
          {changedFiles(published, files).map(({ path, kind }) => (
            <Group key={path} component="li" justify="space-between" gap={4} fz="sm">
              <Mono>{path}</Mono>
              <Badge tone={tones[kind]}>{kind}</Badge>
            </Group>
          ))}
        </Stack>
      </Panel>
    </FormDialog>
  );
}
