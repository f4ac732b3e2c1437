import { Select, Stack, TextInput } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { DeleteSection } from "@/components/DeleteSection";
import { InlineForm } from "@/components/InlineForm";
import { Section } from "@/components/Section";
import { agentOptions } from "@/lib/labels";
import { paths } from "@/lib/paths";
import { EnvironmentFrame } from "./EnvironmentFrame";
import { useEnvironmentDenial, useEnvironmentForm } from "./useEnvironmentForm";

export function EnvironmentSettingsPage() {
  return <EnvironmentFrame tab="/settings">{(environment) => <Settings environment={environment} />}</EnvironmentFrame>;
}

function Settings({ environment }: { environment: Schema<"Environment"> }) {
  const { project, name, revision } = environment;
  const form = useEnvironmentForm(environment);
  const denied = useEnvironmentDenial(environment);
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  async function leave() {
    // The project's address leads to one of its environments, which must not be this one.
    await queryClient.invalidateQueries({ queryKey: ["all-environments"] });
    await navigate(paths.project(project));
  }
  return (
    <Stack maw={720}>
      <Section title="General">
        <InlineForm form={form} denied={denied}>
          <TextInput label="Description" {...form.text("description")} />
          <Select
            label="Default agent"
            description="For launches that name neither an agent nor a profile."
            data={[{ value: "", label: "None" }, ...agentOptions]}
            value={form.values.defaultAgent ?? ""}
            error={form.error("defaultAgent")}
            onChange={(agent) => form.set({ defaultAgent: (agent || undefined) as Schema<"Agent"> | undefined })}
          />
        </InlineForm>
      </Section>
      <DeleteSection
        noun="environment"
        name={name}
        denied={denied}
        remove={(dryRun) =>
          client.DELETE("/projects/{project}/environments/{environment}", {
            params: { path: { project, environment: name }, query: { dryRun } },
            headers: ifMatch(revision),
          })
        }
        onDone={leave}
      >
        Its servers, secrets and grants are deleted with it, for good.
      </DeleteSection>
    </Stack>
  );
}
