import { IconPlus } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { client } from "@/api/client";
import { useProject } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { NamingDialog } from "@/components/NamingDialog";
import { paths } from "@/lib/paths";
import { denial } from "@/lib/permissions";

export function NewEnvironmentButton({ project }: { project: string }) {
  const denied = denial(useProject(project).data, "projects:admin");
  const navigate = useNavigate();
  async function create(body: Schema<"EnvironmentSpec">) {
    await client.POST("/projects/{project}/environments", { params: { path: { project } }, body });
    await navigate(paths.environment(project, body.name));
  }
  return (
    <ActionButton
      variant="default"
      icon={IconPlus}
      denied={denied}
      dialog={(close) => <NamingDialog noun="environment" example="staging" create={create} onClose={close} />}
    >
      New environment
    </ActionButton>
  );
}
