import { Button, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { bodyOf, client } from "@/api/client";
import { ActionButton } from "./ActionButton";
import { CopyBlock } from "./CopyBlock";
import { Dialog } from "./Dialog";
import { Loaded } from "./Loaded";
import { WarningNotices } from "./WarningNotices";

/** Offers a project's file or, given no project, the platform's. */
export function ExportButton({ project, denied }: { project?: string; denied?: string }) {
  return (
    <ActionButton
      icon={IconDownload}
      variant="default"
      denied={denied}
      dialog={(close) => <ExportDialog project={project} onClose={close} />}
    >
      Export
    </ActionButton>
  );
}

function ExportDialog({ project, onClose }: { project?: string; onClose: () => void }) {
  const query = useQuery({
    queryKey: ["export", project],
    queryFn: () =>
      bodyOf(
        project
          ? client.GET("/projects/{project}/configuration", { params: { path: { project } } })
          : client.GET("/configuration"),
      ),
    gcTime: 0,
  });
  const filename = project ? "loadout.yaml" : "platform.yaml";
  const buttons = (
    <Button disabled={!query.data} onClick={() => query.data && download(filename, query.data.content)}>
      Download {filename}
    </Button>
  );
  return (
    <Dialog title={`Export ${project ?? "the platform"}`} onClose={onClose} buttons={buttons}>
      <Text size="sm">
        {project
          ? "The file has its environments, servers, bindings, attachments and secrets, but no secret's value."
          : "The file has the catalog's servers and the agent profiles."}{" "}
        After an edit, this shows the difference and applies it:
      </Text>
      <CopyBlock label="the apply command">{`loadout apply ${project ? "" : "--platform "}-f ${filename}`}</CopyBlock>
      <Loaded query={query}>{({ warnings }) => <WarningNotices warnings={warnings} />}</Loaded>
    </Dialog>
  );
}

function download(filename: string, yaml: string) {
  const href = URL.createObjectURL(new Blob([yaml], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}
