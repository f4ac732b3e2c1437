import { Fieldset, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { FormState } from "@/hooks/useForm";
import { ActionButton } from "./ActionButton";
import { FormElement } from "./Dialog";
import { FormProblem } from "./FormProblem";
import { LeaveGuard } from "./LeaveGuard";

interface Props {
  form: FormState;
  submitLabel?: string;
  denied?: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** A form that is part of a page. */
export function InlineForm({ form, submitLabel = "Save", denied, actions, children }: Props) {
  return (
    <FormElement onSubmit={form.submit}>
      <Stack>
        <Fieldset variant="unstyled" m={0} disabled={!!denied}>
          <Stack>{children}</Stack>
        </Fieldset>
        <FormProblem form={form} />
        {form.dirty && <LeaveGuard />}
        <Group gap="xs">
          <ActionButton type="submit" loading={form.saving} denied={denied}>
            {submitLabel}
          </ActionButton>
          {actions}
          <Text role="status" size="sm" c="var(--good)">
            {form.saved && "Saved"}
          </Text>
        </Group>
      </Stack>
    </FormElement>
  );
}
