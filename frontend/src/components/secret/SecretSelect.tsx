import { Group, Select } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useEnvironment } from "@/api/queries";
import { useEligibleSecrets } from "@/api/secrets";
import { IconButton } from "@/components/ActionButton";
import { denial } from "@/lib/permissions";
import { SecretDialog } from "./SecretDialog";

/** Where a row's secrets are looked up. Without an environment, in that of each launch. */
export interface SecretSource {
  project: string;
  environment?: string;
}

interface Props extends SecretSource {
  value: string;
  error?: string;
  onChange: (name: string) => void;
}

/** Chooses among the secrets that a row may name, or adds one without leaving the form. */
export function SecretSelect({ project, environment, value, error, onChange }: Props) {
  const eligible = useEligibleSecrets(project, environment);
  const place = useEnvironment(project, environment);
  return (
    <Group gap={4} wrap="nowrap" align="flex-start">
      <Select
        aria-label="Secret"
        placeholder="Select a secret"
        flex={1}
        searchable
        limit={100}
        nothingFoundMessage="No value secret is available for tasks"
        data={[...new Set([...(eligible.data ?? []), value])].filter(Boolean)}
        value={value || null}
        error={error ?? eligible.error?.message}
        onChange={(name) => onChange(name ?? "")}
      />
      {environment && (
        <IconButton
          label="New secret"
          icon={IconPlus}
          size={36}
          denied={denial(place.data, "environments:secrets")}
          dialog={(close) => (
            <SecretDialog
              project={project}
              environment={environment}
              onSaved={(secret) => secret.eligible && onChange(secret.name)}
              onClose={close}
            />
          )}
        />
      )}
    </Group>
  );
}
