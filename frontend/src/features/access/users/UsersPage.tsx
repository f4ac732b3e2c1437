import { Input, PasswordInput, SegmentedControl, TextInput } from "@mantine/core";
import { IconPlus, IconUser } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { bodyOf, client } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { EmptyState } from "@/components/EmptyState";
import { FormDialog } from "@/components/FormDialog";
import { NameCell } from "@/components/NameCell";
import { PagedTable } from "@/components/PagedTable";
import { Time } from "@/components/Time";
import { useForm } from "@/hooks/useForm";
import { useUsersDenial } from "../AccessFrame";
import { UserBadges } from "./UserBadges";

const pageOf = (id: string) => `/access/users/${id}`;

const columns: Column<Schema<"User">>[] = [
  {
    header: "User",
    cell: ({ id, email, name }) => (
      <NameCell name={email} to={pageOf(id)}>
        {name}
      </NameCell>
    ),
  },
  { header: "Status", width: 260, cell: (user) => <UserBadges user={user} /> },
  { header: "Last changed", width: 140, cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

export function UsersPage() {
  const denied = useUsersDenial();
  return (
    <PagedTable
      noun="users"
      queryKey={[]}
      load={(query) => client.GET("/users", { params: { query } })}
      rowKey={({ id }) => id}
      columns={columns}
      actions={
        <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <NewUserDialog onClose={close} />}>
          Add user
        </ActionButton>
      }
      empty={<EmptyState icon={IconUser} title="No users yet" />}
    />
  );
}

function NewUserDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const form = useForm({
    initial: { email: "", name: "", password: "", service: false },
    save: (user) => bodyOf(client.POST("/users", { body: user.service ? { ...user, password: undefined } : user })),
    onSaved: ({ id }) => navigate(pageOf(id)),
  });
  const { service } = form.values;
  return (
    <FormDialog title="Add user" size={460} submitLabel="Add" form={form} onClose={onClose}>
      <Input.Wrapper
        description={
          service ? "A program. It has API tokens and cannot sign in." : "They see nothing until they have a grant."
        }
      >
        <SegmentedControl
          aria-label="Kind of user"
          fullWidth
          mb={6}
          data={[
            { value: "person", label: "Person" },
            { value: "service", label: "Service user" },
          ]}
          value={service ? "service" : "person"}
          onChange={(kind) => form.set({ service: kind === "service" })}
        />
      </Input.Wrapper>
      <TextInput
        label="Email"
        type="email"
        autoComplete="off"
        placeholder={service ? "ci@example.com" : "name@example.com"}
        data-autofocus
        {...form.text("email")}
      />
      <TextInput label="Name" placeholder="Optional" {...form.text("name")} />
      {!service && (
        <PasswordInput
          label="Password"
          description="Leave it empty for someone who uses single sign-on."
          autoComplete="new-password"
          {...form.text("password")}
        />
      )}
    </FormDialog>
  );
}
