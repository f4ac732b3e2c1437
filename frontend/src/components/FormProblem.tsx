import { Button, Stack } from "@mantine/core";
import type { FormState } from "@/hooks/useForm";
import { ChangeDiff } from "./ChangeDiff";
import { Notice } from "./Notice";
import { ProblemNotice } from "./ProblemNotice";

/** Says why a save failed. After a conflicting edit it shows the other change, and offers to keep both. */
export function FormProblem({ form }: { form: FormState }) {
  if (!form.conflict) return <ProblemNotice error={form.failure} />;
  return (
    <Notice tone="warn" role="alert" title="Someone else changed this while you were editing">
      <Stack gap="xs" align="flex-start">
        Nothing was saved, and what you typed is still here. Where you both changed a field, yours will replace theirs.
        <ChangeDiff changes={form.conflict} />
        <Button size="xs" variant="default" onClick={form.rebase}>
          Keep my edits on top of theirs
        </Button>
      </Stack>
    </Notice>
  );
}
