import type { ButtonProps } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { useMe, useProject } from "@/api/queries";
import { LinkButton } from "@/components/PageLink";
import { holds } from "@/lib/permissions";

/** Leads those who may read the audit log of a project, or else of the installation, to one thing's events. */
export function HistoryButton({ project, to, size }: { project?: string; to: string; size?: ButtonProps["size"] }) {
  const mayAudit = holds(useMe(), "audit:view");
  const administers = holds(useProject(project).data, "projects:admin");
  if (!mayAudit && !administers) return null;
  return (
    <LinkButton to={to} size={size} icon={IconHistory}>
      History
    </LinkButton>
  );
}
