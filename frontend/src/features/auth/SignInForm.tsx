import { Button, Stack, TextInput } from "@mantine/core";
import { api, client } from "@/api/client";
import { FormElement } from "@/components/Dialog";
import { ProblemNotice } from "@/components/ProblemNotice";
import { useForm } from "@/hooks/useForm";
import { SingleSignOn } from "./SingleSignOn";

/** Signs in without leaving the address, so that the user is where they were afterwards. `email` fixes who may. */
export function SignInForm({ email }: { email?: string }) {
  const options = api.useQuery("get", "/auth/options");
  const form = useForm({
    initial: { email: email ?? "", password: "" },
    save: (body) => client.POST("/auth/login", { body }),
  });
  return (
    <FormElement onSubmit={form.submit}>
      <Stack>
        {options.data?.oidc && <SingleSignOn />}
        <TextInput
          label="Email"
          type="email"
          autoComplete="username"
          autoFocus={!email}
          readOnly={!!email}
          {...form.text("email")}
        />
        <TextInput
          label="Password"
          type="password"
          autoComplete="current-password"
          data-autofocus
          {...form.text("password")}
        />
        <ProblemNotice error={form.failure} />
        <Button type="submit" loading={form.saving}>
          Sign in
        </Button>
      </Stack>
    </FormElement>
  );
}
