import { Button, FileButton, Text } from "@mantine/core";
import { IconFolderOpen } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { bodyOf, client } from "@/api/client";
import { Dialog } from "@/components/Dialog";
import { Facts } from "@/components/Facts";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Panel } from "@/components/Section";
import { count } from "@/lib/format";
import { paths, withSearch } from "@/lib/paths";
import type { Files } from "../packageFiles";
import { Warnings } from "../Warnings";
import { readFolder } from "./readFolder";

const publish = (files: Files, dryRun?: boolean) =>
  bodyOf(client.POST("/packages", { params: { query: { dryRun } }, body: { files } }));

export function UploadDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const resetPicker = useRef<() => void>(null);
  const folder = useMutation({
    async mutationFn(picked: File[]) {
      const read = await readFolder(picked);
      return { ...read, trial: await publish(read.files, true) };
    },
    // So that the same folder can be chosen again once it is corrected.
    onSettled: () => resetPicker.current?.(),
    meta: { refresh: false },
  });
  const publishing = useMutation({
    mutationFn: (files: Files) => publish(files),
    onSuccess: ({ name, version }) =>
      navigate(withSearch(paths.package(name), { version }), { state: { published: true } }),
  });
  const { files, leftOut, trial } = folder.data ?? {};
  const buttons = (
    <>
      <Button variant="default" onClick={onClose}>
        Cancel
      </Button>
      <Button disabled={!files} loading={publishing.isPending} onClick={() => files && publishing.mutate(files)}>
        Publish
      </Button>
    </>
  );
  return (
    <Dialog title="Upload a folder" size={560} onClose={onClose} buttons={buttons}>
      <Text size="sm" c="dimmed">
        Choose the folder that holds package.yaml. Hidden files such as .env, node_modules and files that are not text
        are left out.
      </Text>
      <FileButton
        multiple
        resetRef={resetPicker}
        inputProps={{ "aria-label": "Folder", ...{ webkitdirectory: "" } }}
        onChange={(picked) => picked.length > 0 && folder.mutate(picked)}
      >
        {(open) => (
          <Button
            {...open}
            variant="default"
            flex="none"
            data-autofocus
            loading={folder.isPending}
            leftSection={<IconFolderOpen size={16} aria-hidden />}
          >
            Choose a folder
          </Button>
        )}
      </FileButton>
      {trial && files && (
        <>
          <Panel p="md">
            <Facts
              facts={{
                Package: `${trial.name} ${trial.version}`,
                Flows: trial.flows.map(({ id }) => id).join(", "),
                Requirements: trial.requirements.join(", "),
                Templates: trial.templates.map(({ name }) => name).join(", "),
                Contents: count(Object.keys(files).length, "file"),
                "Left out": leftOut?.join(", "),
              }}
            />
          </Panel>
          <Warnings warnings={trial.warnings} />
        </>
      )}
      <ProblemNotice error={folder.error ?? publishing.error} />
    </Dialog>
  );
}
