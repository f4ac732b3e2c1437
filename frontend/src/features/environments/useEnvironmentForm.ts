import { saveEnvironment } from "@/api/environments";
import { useProject } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useForm } from "@/hooks/useForm";
import { denial } from "@/lib/permissions";

export function useEnvironmentDenial({ project }: Schema<"Environment">) {
  return denial(useProject(project).data, "projects:admin");
}

export function useEnvironmentForm(environment: Schema<"Environment">, onSaved?: () => void) {
  const { project, name, description, defaultAgent, required, additional, revision } = environment;
  return useForm({
    initial: { name, description, defaultAgent, required, additional },
    revision,
    save: (body, headers) => saveEnvironment(project, body, headers),
    onSaved,
  });
}
