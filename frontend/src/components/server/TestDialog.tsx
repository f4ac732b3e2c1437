import { Button, Group } from "@mantine/core";
import type { UseMutationResult } from "@tanstack/react-query";
import { Link } from "react-router";
import type { Schema } from "@/api/types";
import type { Tested } from "@/components/connection/OAuthOffer";
import { Dialog } from "@/components/Dialog";
import { IfMayOpen } from "@/components/PageLink";
import { RefDrifts, type Ruled } from "./RefDrifts";
import { TestedTools } from "./TestedTools";
import { TestOutcome } from "./TestOutcome";

export interface TestDialogProps {
  name: string;
  test: UseMutationResult<Schema<"TestResult">, Error, void>;
  /** The page that has the tools in full. */
  details: string;
  tested?: Tested & { server: Ruled };
}

export function TestDialog({ name, test, details, tested }: TestDialogProps) {
  const footer = (
    <Group gap="xs" justify="flex-end">
      <IfMayOpen to={details}>
        <Button component={Link} to={details} variant="default">
          Open details
        </Button>
      </IfMayOpen>
      <Button onClick={test.reset} data-autofocus>
        Done
      </Button>
    </Group>
  );
  return (
    <Dialog title={`Test of ${name}`} size={560} onClose={test.reset} footer={footer}>
      <TestOutcome test={test} tested={tested && { ...tested, onConnect: test.reset }} />
      {test.data?.ok && tested && (
        <>
          <RefDrifts
            project={tested.target.project ?? ""}
            environment={tested.target.environment}
            server={tested.server}
          />
          <TestedTools tools={test.data.tools} layers={[tested.server, tested.server.bindingRules ?? {}]} />
        </>
      )}
    </Dialog>
  );
}
