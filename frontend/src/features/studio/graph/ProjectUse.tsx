import { Divider, Stack, Text } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { attachPackage, useAttachedPackages } from "@/api/attachments";
import { absent, ifMatch } from "@/api/client";
import { useProject } from "@/api/queries";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { LinkButton } from "@/components/PageLink";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";
import { usePlace } from "../editor/readiness";
import { useEditor } from "../editor/useEditor";

/** Whether the chosen project uses this version, and the next step towards a task that runs the flow. */
export function ProjectUse({ flow }: { flow: string }) {
  const { name, version = "", draft } = useEditor();
  const { project = "", environment } = usePlace();
  const denied = denial(useProject(project).data, "projects:admin");
  const attachments = useAttachedPackages(project).data;
  if (!attachments) return null;
  const attached = attachments.find((attachment) => attachment.name === name);
  const current = attached?.version === version;
  const disabled = current && attached.disabledFlows?.includes(flow);
  const launch = paths.launch({ project, environment, flow: `${name}/${flow}` });
  const attach = (close: () => void) => (
    <ConfirmDialog
      title={`Use ${name} ${version} in ${project}?`}
      confirmLabel="Attach"
      harmless
      action={() => attachPackage({ project, name }, { version }, ifMatch(attached?.revision ?? absent))}
      onClose={close}
    >
      {attached && `It replaces ${attached.version}. `}New tasks get its flows. Running tasks keep what they have.
    </ConfirmDialog>
  );
  return (
    <>
      <Divider />
      <Stack gap={6} align="flex-start">
        <Text size="sm" fw={500} maw="100%">
          In {project}
        </Text>
        <Text size="xs" c="dimmed" maw="100%">
          {attached ? `Version ${attached.version} is attached. ` : "The package is not attached. "}
          {draft && "Publish your draft to use it."}
          {!draft && disabled && "This flow is disabled."}
        </Text>
        {!draft && !current && (
          <ActionButton size="xs" variant="default" denied={denied} dialog={attach}>
            Attach this version
          </ActionButton>
        )}
        {!draft && current && !disabled && (
          <LinkButton to={launch} size="xs" icon={IconPlayerPlay}>
            Launch this flow
          </LinkButton>
        )}
      </Stack>
    </>
  );
}
