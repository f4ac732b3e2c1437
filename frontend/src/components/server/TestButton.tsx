import { Button, type ButtonProps, Group } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Link } from "react-router";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { Dialog } from "@/components/Dialog";
import { revealHidden } from "@/lib/format";
import { TestOutcome } from "./TestOutcome";

const mostNamed = 24;

interface Props extends ButtonProps {
  name: string;
  run: () => Promise<Schema<"TestResult">>;
  /** The page that has the tools in full. */
  details: string;
  denied?: string;
}

/** Runs a connection test, and shows it in a dialog. */
export function TestButton({ name, run, details, ...button }: Props) {
  const test = useMutation({ mutationFn: run });
  const tools = test.data?.tools ?? [];
  const footer = (
    <Group gap="xs" justify="flex-end">
      <Button component={Link} to={details} variant="default">
        Open details
      </Button>
      <Button onClick={test.reset} data-autofocus>
        Done
      </Button>
    </Group>
  );
  return (
    <>
      <ActionButton size="xs" variant="default" {...button} onClick={test.mutate}>
        Test connection
      </ActionButton>
      {!test.isIdle && (
        <Dialog title={`Test of ${name}`} size={560} onClose={test.reset} footer={footer}>
          <TestOutcome test={test} />
          {tools.length > 0 && (
            <Group gap={6}>
              {tools.slice(0, mostNamed).map((tool) => (
                <Badge key={tool.name}>{revealHidden(tool.name)}</Badge>
              ))}
              {tools.length > mostNamed && "…"}
            </Group>
          )}
        </Dialog>
      )}
    </>
  );
}
