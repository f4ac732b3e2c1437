import { Checkbox, Select, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { useAttachedPackages, useAttachedProfiles } from "@/api/attachments";
import type { Schema } from "@/api/types";
import { Disclosure } from "@/components/Disclosure";
import { RefsFields } from "@/components/RefPicker";
import { UserInput } from "@/components/UserInput";
import type { Form } from "@/hooks/useForm";
import { agentOptions } from "@/lib/labels";
import { holds } from "@/lib/permissions";
import { LifetimeInput } from "../LifetimeInput";
import { LimitsFields } from "./LimitsFields";
import type { LaunchValues } from "./request";

const none = { value: "", label: "None" };

interface Props {
  form: Form<LaunchValues>;
  project: string;
  environments: Schema<"Environment">[];
  /** Those of the preview. */
  servers?: Schema<"ResolvedServer">[];
}

export function LaunchFields({ form, project, environments, servers }: Props) {
  const { values, set, error } = form;
  const flows = (useAttachedPackages(project).data ?? []).flatMap(({ name, flows, disabledFlows }) =>
    flows.filter((flow) => !disabledFlows?.includes(flow)).map((flow) => `${name}/${flow}`),
  );
  const profiles = useAttachedProfiles(project).data ?? [];
  const environment = environments.find(({ name }) => name === values.environment);
  const select = (key: "environment" | "agent" | "flow" | "profile") => ({
    value: values[key] ?? "",
    error: error(key),
    onChange: (chosen: string | null) => set({ [key]: chosen || undefined }),
  });
  return (
    <>
      <SimpleGrid cols={2}>
        <Select label="Environment" data={environments.map(({ name }) => name)} {...select("environment")} />
        <Select label="Agent" data={[{ value: "", label: "Default" }, ...agentOptions]} {...select("agent")} />
        <Select
          label="Flow"
          data={[none, ...new Set(values.flow ? [...flows, values.flow] : flows)]}
          {...select("flow")}
        />
        <Select
          label="Profile"
          data={[none, ...profiles]}
          {...select("profile")}
          // A profile brings its own agent, which one chosen earlier would override unnoticed.
          onChange={(profile) => set(profile ? { profile, agent: undefined } : { profile: undefined })}
        />
      </SimpleGrid>
      <RefsFields
        project={project}
        environment={values.environment}
        agent={values.agent}
        value={values}
        error={error}
        onChange={set}
      />
      <TextInput label="Label" placeholder="What the task is for" {...form.text("label")} />
      <LimitsFields form={form} project={project} servers={servers} />
      <Disclosure summary="More options" filled={!holds(environment, "tasks:create")}>
        <LifetimeInput
          label="Expires after"
          error={error("ttlSeconds")}
          value={values.ttlSeconds}
          onChange={(ttlSeconds) => set({ ttlSeconds })}
        />
        {holds(environment, "tasks:create_for_others") && (
          <UserInput
            label="Launch for"
            description="The task is theirs, with their personal secrets. Empty means you."
            error={error("user")}
            value={values.user}
            onChange={(user) => set({ user })}
          />
        )}
        <Checkbox
          label="The task runs on another host"
          checked={!!values.hostEnv}
          onChange={(event) => set({ hostEnv: event.currentTarget.checked ? [] : undefined })}
        />
        {values.hostEnv && (
          <TagsInput
            label="Variables that are set there"
            description="Names only. Direct servers are judged by this list."
            splitChars={[",", " "]}
            value={values.hostEnv}
            onChange={(hostEnv) => set({ hostEnv })}
          />
        )}
      </Disclosure>
    </>
  );
}
