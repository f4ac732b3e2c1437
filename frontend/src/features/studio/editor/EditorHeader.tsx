import { Group, Select } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconArrowBackUp, IconArrowForwardUp, IconUpload } from "@tabler/icons-react";
import { useLocation, useNavigate } from "react-router";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { PageHeader } from "@/components/PageHeader";
import { useSearchParam } from "@/hooks/useSearchParam";
import { paths } from "@/lib/paths";
import { PublishDialog } from "./PublishDialog";
import type { Editor } from "./useEditor";
import { wideList } from "./wideList";

function publishDenial({ denied, draft, manifest, check }: Editor): string | undefined {
  if (denied) return denied;
  if (!draft) return "There are no changes to publish.";
  if (check.error) return `Your draft has not been checked. ${check.error.message}`;
  return manifest || check.isPending ? undefined : "Correct the errors in the YAML first.";
}

export function EditorHeader({ editor }: { editor: Editor }) {
  const { name, version, versions, draft, undo, redo } = editor;
  const { search } = useLocation();
  const [, setVersion] = useSearchParam("version");
  // Behind a dialog, a change to the files would go unseen.
  const outsideDialogs = (act?: () => void) => () => document.querySelector("[role=dialog]") || act?.();
  useHotkeys([
    ["mod+Z", outsideDialogs(undo)],
    ["mod+shift+Z", outsideDialogs(redo)],
  ]);
  const tab = (label: string, path: string) => ({ label, to: paths.package(name) + path + search });
  return (
    <PageHeader
      title={name}
      crumbs={[{ label: "Flow Studio", to: "/packages" }]}
      badges={
        <>
          {version && (
            <Select
              aria-label="Version"
              size="xs"
              w={130}
              maw="100%"
              {...wideList}
              data={[...new Set([...versions, version])]}
              value={version}
              onChange={setVersion}
            />
          )}
          {draft && (
            <Badge dot tone="warn">
              {draft.fragile ? "Draft" : "Draft, kept in this browser"}
            </Badge>
          )}
        </>
      }
      actions={
        <>
          <Group gap={2} data-repeatable>
            <IconButton
              label="Undo"
              icon={IconArrowBackUp}
              size={36}
              denied={undo ? undefined : "Nothing to undo"}
              onClick={undo}
            />
            <IconButton
              label="Redo"
              icon={IconArrowForwardUp}
              size={36}
              denied={redo ? undefined : "Nothing to redo"}
              onClick={redo}
            />
          </Group>
          {draft && (
            <ActionButton variant="default" dialog={(close) => <DiscardDialog editor={editor} onClose={close} />}>
              Discard
            </ActionButton>
          )}
          <ActionButton
            icon={IconUpload}
            denied={publishDenial(editor)}
            dialog={(close) => <PublishDialog editor={editor} onClose={close} />}
          >
            Publish
          </ActionButton>
        </>
      }
      tabs={[tab("Flows", ""), tab("Package MCPs", "/mcps"), tab("YAML", "/yaml"), tab("Versions", "/versions")]}
    />
  );
}

function DiscardDialog({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const navigate = useNavigate();
  const { version = "", versions, published } = editor;
  const hasBase = versions.includes(version);
  async function discard() {
    if (hasBase) return editor.setFiles(published);
    await navigate("/packages");
    editor.dropDraft();
  }
  return (
    <ConfirmDialog title="Discard your draft?" confirmLabel="Discard" action={discard} onClose={onClose}>
      {hasBase
        ? `The package goes back to version ${version}.`
        : "It has not been published, so nothing of it will be left."}
    </ConfirmDialog>
  );
}
