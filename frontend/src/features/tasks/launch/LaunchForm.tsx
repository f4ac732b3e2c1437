import { Grid, Stack } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { useLocation, useNavigate, useSearchParams } from "react-router";
import { bodyOf, client } from "@/api/client";
import { usualEnvironment } from "@/api/environments";
import { usePreview } from "@/api/launchPreview";
import { problemOf } from "@/api/problem";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { FormElement } from "@/components/Dialog";
import { FormProblem } from "@/components/FormProblem";
import { Panel } from "@/components/Section";
import { useForm } from "@/hooks/useForm";
import { paths } from "@/lib/paths";
import { denial, holds } from "@/lib/permissions";
import { defaultLifetime } from "../LifetimeInput";
import { LaunchedDialog } from "./LaunchedDialog";
import { LaunchFields } from "./LaunchFields";
import { LaunchPreview } from "./LaunchPreview";
import { type LaunchValues, previewOf, requestOf } from "./request";

interface Props {
  project: string;
  environments: Schema<"Environment">[];
  projectField: ReactNode;
}

function launchDenial(environment: Schema<"Environment"> | undefined, user = ""): string | undefined {
  const forAnyone = denial(environment, "tasks:create", "tasks:create_for_others");
  if (forAnyone || user.trim() || holds(environment, "tasks:create")) return forAnyone;
  return "You may launch here only for others. Say for whom, under Launch for.";
}

export function LaunchForm({ project, environments, projectField }: Props) {
  const navigate = useNavigate();
  const [search] = useSearchParams();
  // The history entry keeps the form, so that it is still filled in after a visit to a remedy.
  const remembered: LaunchValues | null = useLocation().state;
  const [launched, setLaunched] = useState<Schema<"Task">>();
  const environmentNamed = (name?: string | null) => environments.find((candidate) => candidate.name === name);
  const first = environmentNamed(search.get("environment")) ?? environmentNamed(usualEnvironment(environments));
  const form = useForm<LaunchValues, Schema<"Task">>({
    initial: remembered ?? {
      environment: first?.name,
      agent: first?.defaultAgent ? undefined : "claude",
      flow: search.get("flow") ?? undefined,
      ttlSeconds: defaultLifetime,
    },
    save: (values) =>
      bodyOf(client.POST("/projects/{project}/launch", { params: { path: { project } }, body: requestOf(values) })),
    // A retry finds the task of the first try, which has no token if it has finished since.
    onSaved: (task) => (task.token ? setLaunched(task) : navigate(paths.task(task.id))),
  });
  const environment = environmentNamed(form.values.environment);
  const denied = launchDenial(environment, form.values.user);
  const preview = usePreview(project, previewOf(form.values), !denied);
  const remember = () =>
    navigate({ search: `?${search}` }, { replace: true, state: form.values, preventScrollReset: true });
  return (
    <Grid gap="xl">
      <Grid.Col span={{ base: 12, sm: 5 }}>
        <Panel p="lg">
          <FormElement onSubmit={form.submit}>
            <Stack onBlur={() => form.dirty && remember()}>
              {projectField}
              <LaunchFields
                form={form}
                project={project}
                environments={environments}
                servers={preview.data?.snapshot.servers}
              />
              {problemOf(form.failure)?.code !== "launch_refused" && <FormProblem form={form} />}
              <ActionButton
                type="submit"
                icon={IconPlayerPlay}
                loading={form.saving}
                denied={denied ?? (preview.data?.ok === false ? "A required MCP is unavailable." : undefined)}
              >
                Launch
              </ActionButton>
            </Stack>
          </FormElement>
        </Panel>
      </Grid.Col>
      <Grid.Col span={{ base: 12, sm: 7 }}>
        <LaunchPreview preview={preview} user={form.values.user?.trim()} denied={denied} />
      </Grid.Col>
      {launched && <LaunchedDialog task={launched} onClose={() => navigate(paths.task(launched.id))} />}
    </Grid>
  );
}
