import { Button, Stack, TextInput } from "@mantine/core";
import { useLocation, useNavigate } from "react-router";
import { client } from "@/api/client";
import { FormElement } from "@/components/Dialog";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { useForm } from "@/hooks/useForm";
import { AuthCard } from "./AuthCard";

export function SetupPage() {
  // The token is in the fragment, which the browser sends to no server or log.
  const token = useLocation().hash.slice(1);
  const navigate = useNavigate();
  const form = useForm({
    initial: { name: "", email: "", password: "" },
    save: (values) => client.POST("/auth/setup", { body: { ...values, token } }),
    onSaved: () => navigate("/", { replace: true }),
  });
  return (
    <AuthCard title="Create the first admin" lead="This account manages the catalog, trust and everyone else's access.">
      {token ? (
        <FormElement onSubmit={form.submit}>
          <Stack>
            <TextInput label="Name" autoComplete="name" autoFocus {...form.text("name")} />
            <TextInput label="Email" type="email" autoComplete="username" {...form.text("email")} />
            <TextInput label="Password" type="password" autoComplete="new-password" {...form.text("password")} />
            <ProblemNotice error={form.failure} />
            <Button type="submit" loading={form.saving}>
              Create admin
            </Button>
          </Stack>
        </FormElement>
      ) : (
        <Notice tone="info" title="Open the one-time link">
          <Mono>loadout serve</Mono> printed it when it started. It proves that this installation is yours.
        </Notice>
      )}
    </AuthCard>
  );
}
