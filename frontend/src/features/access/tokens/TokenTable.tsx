import { Text, TextInput } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { client } from "@/api/client";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { FormDialog } from "@/components/FormDialog";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { RowButtons } from "@/components/RowButtons";
import { Time } from "@/components/Time";
import { useForm } from "@/hooks/useForm";
import { type Heading, Listing } from "../Listing";
import { Names } from "../Names";
import { NewTokenDialog } from "./NewTokenDialog";

const columns: Column<Schema<"Token">>[] = [
  { header: "Token", cell: ({ name }) => <NameCell name={name} /> },
  {
    header: "Kind",
    width: 120,
    cell: ({ kind }) => (kind === "login" ? <Badge tone="info">Login</Badge> : <Badge>API token</Badge>),
  },
  { header: "Permissions", cell: (token) => <Permissions token={token} /> },
  { header: "Created", width: 140, cell: ({ createdAt }) => <Time value={createdAt} /> },
  {
    header: "Expires",
    width: 140,
    cell: ({ expiresAt }) =>
      Date.parse(expiresAt) < Date.now() ? <Badge tone="warn">Expired</Badge> : <Time value={expiresAt} />,
  },
];

function Permissions({ token: { kind, permissions } }: { token: Schema<"Token"> }) {
  if (kind !== "login") return <Names names={permissions} most={3} none="All of its owner's" />;
  return (
    <>
      <Text size="xs" c="dimmed">
        Views and launches. Managing takes a confirmation{permissions?.length ? ", and all is narrowed to:" : "."}
      </Text>
      <Names names={permissions} most={3} none="" />
    </>
  );
}

export function TokenTable({ owner, heading }: { owner: { id: string; service?: boolean }; heading?: Heading }) {
  const { id } = owner;
  const mine = useMe().id === id;
  const add = (
    <ActionButton
      icon={IconPlus}
      variant={heading && "default"}
      denied={mine || owner.service ? undefined : "People create their own tokens."}
      dialog={(close) => <NewTokenDialog serviceUser={mine ? undefined : id} onClose={close} />}
    >
      Create token
    </ActionButton>
  );
  const buttons = (token: Schema<"Token">) => (
    <RowButtons
      name={token.name}
      removeVerb="Revoke"
      edit={(close) => <RenameDialog token={token} onClose={close} />}
      remove={(dryRun) => client.DELETE("/tokens/{id}", { params: { path: { id: token.id }, query: { dryRun } } })}
    >
      It stops working at once{token.kind === "api" && ", with any login that was made from it"}. Tasks that it launched
      go on until they are revoked.
    </RowButtons>
  );
  return (
    <Listing
      heading={heading}
      add={add}
      table={(controls) => (
        <PagedTable
          {...controls}
          noun="tokens"
          queryKey={[id]}
          load={(query) => client.GET("/users/{id}/tokens", { params: { path: { id }, query } })}
          rowKey={(token) => token.id}
          columns={columns}
          rowActions={buttons}
          empty={
            <EmptyState icon={IconKey} title="No tokens yet">
              An API token lets a program act as its owner.{" "}
              {!owner.service && "Each terminal that runs loadout login is listed here too."}
            </EmptyState>
          }
        />
      )}
    />
  );
}

function RenameDialog({ token: { id, name }, onClose }: { token: Schema<"Token">; onClose: () => void }) {
  const form = useForm({
    initial: { name },
    save: (body) => client.PUT("/tokens/{id}", { params: { path: { id } }, body }),
    onSaved: onClose,
  });
  return (
    <FormDialog title="Rename token" size={440} form={form} onClose={onClose}>
      <TextInput
        label="Name"
        description="Nothing else about a token can change."
        data-autofocus
        {...form.text("name")}
      />
    </FormDialog>
  );
}
