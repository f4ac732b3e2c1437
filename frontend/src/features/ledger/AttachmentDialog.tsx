import { Checkbox, Select, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { attachedPackages, attachPackage } from "@/api/attachments";
import { absent, allPages, api, client } from "@/api/client";
import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/ProblemNotice";
import { useForm } from "@/hooks/useForm";

interface Props {
  project: string;
  attachment?: Schema<"Attachment">;
  onClose: () => void;
}

export function AttachmentDialog({ project, attachment, onClose }: Props) {
  const packages = useQuery({
    queryKey: ["attachable-packages", project],
    queryFn: () =>
      Promise.all([allPages((query) => client.GET("/packages", { params: { query } })), attachedPackages(project)]),
    select: ([all, attached]) =>
      all.filter(({ name }) => name === attachment?.name || !attached.some((other) => other.name === name)),
  });
  const form = useForm({
    initial: {
      name: attachment?.name ?? "",
      version: attachment?.version ?? "",
      disabledFlows: attachment?.disabledFlows ?? [],
    },
    revision: attachment?.revision ?? absent,
    async save({ name, version, disabledFlows }, headers) {
      if (!name) throw fieldError("name", "choose a package");
      await attachPackage({ project, name }, { version, disabledFlows }, headers);
    },
    onSaved: onClose,
  });
  const { name, version, disabledFlows } = form.values;
  const chosen = api.useQuery(
    "get",
    "/packages/{package}/versions/{version}",
    { params: { path: { package: name, version } } },
    { enabled: !!version },
  );
  const flows = chosen.data?.flows.map(({ id }) => id) ?? [];
  const versionsOf = (wanted: string | null) => packages.data?.find((item) => item.name === wanted)?.versions ?? [];
  return (
    <FormDialog
      title={attachment ? `Edit ${name}` : "Attach package"}
      size={460}
      form={form}
      onClose={onClose}
      submitLabel={attachment ? "Save" : "Attach"}
    >
      <ProblemNotice error={packages.error ?? chosen.error} />
      {!attachment && (
        <Select
          label="Package"
          placeholder="Choose a package"
          searchable
          limit={50}
          nothingFoundMessage="No other package has been published"
          data={packages.data?.map((item) => item.name)}
          value={name || null}
          error={form.error("name")}
          onChange={(picked) => form.set({ name: picked ?? "", version: versionsOf(picked)[0], disabledFlows: [] })}
        />
      )}
      <Select
        label="Version"
        description={attachment && "Newest first. Choosing another is the upgrade, and reaches new tasks only."}
        disabled={!name}
        data={versionsOf(name)}
        value={version || null}
        error={form.error("version")}
        onChange={(picked) => form.set({ version: picked ?? "" })}
      />
      {flows.length > 0 && (
        <Checkbox.Group
          label="Enabled flows"
          value={flows.filter((flow) => !disabledFlows.includes(flow))}
          onChange={(enabled) => form.set({ disabledFlows: flows.filter((flow) => !enabled.includes(flow)) })}
        >
          <Stack gap="xs" mt={6}>
            {flows.map((flow) => (
              <Checkbox key={flow} value={flow} label={flow} />
            ))}
          </Stack>
        </Checkbox.Group>
      )}
    </FormDialog>
  );
}
