import { TextInput } from "@mantine/core";
import { IconPlus, IconShield } from "@tabler/icons-react";
import { client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { FormDialog } from "@/components/FormDialog";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { RowButtons } from "@/components/RowButtons";
import { useForm } from "@/hooks/useForm";
import { useUsersDenial } from "../AccessFrame";
import { Names } from "../Names";
import { PermissionPicker } from "../PermissionPicker";
import { allRoles } from "./allRoles";

const columns: Column<Schema<"Role">>[] = [
  { header: "Role", width: "30%", cell: ({ name, description }) => <NameCell name={name}>{description}</NameCell> },
  { header: "Permissions", cell: ({ permissions }) => <Names names={permissions} most={permissions.length} /> },
  { header: "Kind", width: 90, cell: ({ builtIn }) => (builtIn ? "Built in" : "Custom") },
];

export function RolesPage() {
  const denied = useUsersDenial();
  return (
    <PagedTable
      noun="roles"
      queryKey={[]}
      load={async ({ q }) => ({ data: { items: await allRoles(q) } })}
      rowKey={({ name }) => name}
      columns={columns}
      actions={
        <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <RoleDialog onClose={close} />}>
          Add role
        </ActionButton>
      }
      rowActions={(role) =>
        !role.builtIn && (
          <RowButtons
            name={role.name}
            denied={denied}
            edit={(close) => <RoleDialog role={role} onClose={close} />}
            remove={(dryRun) =>
              client.DELETE("/roles/{name}", {
                params: { path: { name: role.name }, query: { dryRun } },
                headers: ifMatch(role.revision),
              })
            }
          >
            It can no longer be granted.
          </RowButtons>
        )
      }
      empty={<EmptyState icon={IconShield} title="No roles yet" />}
    />
  );
}

function RoleDialog({ role, onClose }: { role?: Schema<"Role">; onClose: () => void }) {
  const { name = "", description, permissions = [] } = role ?? {};
  const form = useForm({
    initial: { name, description, permissions },
    revision: role?.revision,
    save: (body, headers) =>
      role
        ? client.PUT("/roles/{name}", { params: { path: { name } }, body, headers })
        : client.POST("/roles", { body }),
    onSaved: onClose,
  });
  return (
    <FormDialog title={role ? `Edit ${name}` : "Add role"} size={680} form={form} onClose={onClose}>
      {!role && <TextInput label="Name" placeholder="mcp-manager" data-autofocus {...form.text("name")} />}
      <TextInput label="Description" placeholder="Optional" data-autofocus {...form.text("description")} />
      <PermissionPicker
        value={form.values.permissions}
        error={form.error("permissions")}
        onChange={(ticked) => form.set({ permissions: ticked })}
      />
    </FormDialog>
  );
}
