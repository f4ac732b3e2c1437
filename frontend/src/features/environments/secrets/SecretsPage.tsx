import { IconKey, IconPlus, IconUserCircle, IconUsers } from "@tabler/icons-react";
import { ifMatch } from "@/api/client";
import { deleteSecret, listSecrets } from "@/api/secrets";
import type { Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { RowButtons } from "@/components/RowButtons";
import { SecretDialog } from "@/components/secret/SecretDialog";
import { useSearchParam } from "@/hooks/useSearchParam";
import { denial } from "@/lib/permissions";
import { EnvironmentFrame } from "../EnvironmentFrame";
import { MissingSecretDialog } from "./MissingSecretDialog";
import { OwnersDialog } from "./OwnersDialog";
import { PersonalDialog } from "./PersonalDialog";
import { DestinationsCell, TasksLink, UsedByCell, ValueCell } from "./SecretCells";

const purposes = { tasks: "Tasks", build: "Build" };

export function SecretsPage() {
  return <EnvironmentFrame tab="/secrets">{(environment) => <Secrets environment={environment} />}</EnvironmentFrame>;
}

function Secrets({ environment }: { environment: Schema<"Environment"> }) {
  const place = { project: environment.project, environment: environment.name };
  const denied = denial(environment, "environments:secrets");
  const personalDenied = denial(environment, "tasks:create");
  // A remedy links here with the name of the secret that is missing.
  const [missing, setMissing] = useSearchParam("add");
  const columns: Column<Schema<"Secret">>[] = [
    {
      header: "Secret",
      cell: ({ name, type, description, exposeAs }) => (
        <NameCell name={name}>
          {[type === "file" && "File", exposeAs && `Exposed as ${exposeAs}`, description].filter(Boolean).join(" · ")}
        </NameCell>
      ),
    },
    {
      header: "Available For",
      width: 120,
      cell: ({ availableFor }) => availableFor.map((purpose) => purposes[purpose]).join(", "),
    },
    { header: "Value", cell: (secret) => <ValueCell secret={secret} /> },
    { header: "Destinations", cell: (secret) => <DestinationsCell secret={secret} place={place} denied={denied} /> },
    {
      header: "Used by",
      cell: (secret) => (
        <>
          <UsedByCell secret={secret} place={place} />
          <TasksLink secret={secret} place={place} />
        </>
      ),
    },
  ];

  return (
    <>
      <PagedTable
        noun="secrets"
        queryKey={[place]}
        load={(query) => listSecrets(place, query)}
        rowKey={({ name }) => name}
        columns={columns}
        actions={
          <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <SecretDialog {...place} onClose={close} />}>
            Add secret
          </ActionButton>
        }
        rowActions={(secret) => (
          <>
            <IconButton
              label={`My value of ${secret.name}`}
              icon={IconUserCircle}
              denied={personalDenied}
              dialog={(close) => <PersonalDialog place={place} secret={secret} onClose={close} />}
            />
            <IconButton
              label={`Who has their own ${secret.name}`}
              icon={IconUsers}
              denied={denied}
              dialog={(close) => <OwnersDialog path={{ ...place, name: secret.name }} onClose={close} />}
            />
            <RowButtons
              name={secret.name}
              denied={denied}
              edit={(close) => <SecretDialog {...place} secret={secret} onClose={close} />}
              remove={(dryRun) => deleteSecret({ ...place, name: secret.name }, ifMatch(secret.revision), dryRun)}
            >
              Its value and every personal value are deleted for good. Running tasks keep the version that they have.
            </RowButtons>
          </>
        )}
        empty={
          <EmptyState icon={IconKey} title="No secrets yet">
            Store a token here and name it in a server's header. It is encrypted, goes only to approved destinations,
            and is never shown again.
          </EmptyState>
        }
      />
      {missing && (
        <MissingSecretDialog environment={environment} name={missing} onClose={() => setMissing(undefined)} />
      )}
    </>
  );
}
