import { Button, type ButtonProps } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { Link } from "react-router";
import { useMe, useProject } from "@/api/queries";
import { holds } from "@/lib/permissions";

/** Leads those who may read the audit log of a project, or else of the installation, to one thing's events. */
export function HistoryButton({ project, to, size }: { project?: string; to: string; size?: ButtonProps["size"] }) {
  const mayAudit = holds(useMe(), "audit:view");
  const administers = holds(useProject(project).data, "projects:admin");
  if (!mayAudit && !administers) return null;
  return (
    <Button component={Link} to={to} size={size} variant="default" leftSection={<IconHistory size={16} aria-hidden />}>
      History
    </Button>
  );
}
