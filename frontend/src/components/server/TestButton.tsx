import type { ButtonProps } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { lazyDialog } from "@/components/lazyDialog";
import type { TestDialogProps } from "./TestDialog";

const TestDialog = lazyDialog(async () => (await import("./TestDialog")).TestDialog);

interface Props extends ButtonProps, Omit<TestDialogProps, "test"> {
  run: () => Promise<Schema<"TestResult">>;
  denied?: string;
}

/** Runs a connection test, and shows it in a dialog. */
export function TestButton({ name, run, details, tested, ...button }: Props) {
  const test = useMutation({ mutationFn: run });
  return (
    <>
      <ActionButton size="xs" variant="default" {...button} loading={test.isPending} onClick={test.mutate}>
        Test connection
      </ActionButton>
      {!test.isIdle && <TestDialog name={name} test={test} details={details} tested={tested} />}
    </>
  );
}
