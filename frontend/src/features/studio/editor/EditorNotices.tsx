import { CloseButton, Stack } from "@mantine/core";
import { useLocation } from "react-router";
import { Notice } from "@/components/Notice";
import { LinkButton } from "@/components/PageLink";
import { ProblemNotice } from "@/components/ProblemNotice";
import { paths, withSearch } from "@/lib/paths";
import { Warnings } from "../Warnings";
import type { Editor } from "./useEditor";

export function EditorNotices({ editor }: { editor: Editor }) {
  const { name, version, draft, otherDraft, denied, failure, check } = editor;
  const justPublished = useLocation().state?.published && !draft;
  const openDraft = (
    <LinkButton to={withSearch(paths.package(name), { version: otherDraft?.base })} size="xs">
      Open the draft
    </LinkButton>
  );
  const notices = [
    justPublished && (
      <Notice key="published" tone="good" role="status" title={`Published ${name} ${version}`}>
        A project gets it by attaching this version. Running tasks keep what they have.
      </Notice>
    ),
    denied && (
      <Notice key="denied" action={otherDraft && openDraft}>
        This is read-only. {denied}
      </Notice>
    ),
    draft?.fragile && (
      <Notice key="fragile" tone="warn" role="alert" title="This browser has no room to keep your draft">
        Publish it before you close or reload this tab.
      </Notice>
    ),
    !!failure && (
      <ProblemNotice
        key="failure"
        error={failure}
        action={<CloseButton aria-label="Dismiss" onClick={editor.dismissFailure} />}
      />
    ),
    !!check.data?.warnings.length && <Warnings key="warnings" warnings={check.data.warnings} />,
  ].filter(Boolean);
  if (notices.length === 0) return null;
  return (
    <Stack gap="xs" mb="md">
      {notices}
    </Stack>
  );
}
