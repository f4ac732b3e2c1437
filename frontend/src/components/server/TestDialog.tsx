import { Button } from "@mantine/core";
import type { UseMutationResult } from "@tanstack/react-query";
import type { Schema } from "@/api/types";
import type { Tested } from "@/components/connection/OAuthOffer";
import { Dialog } from "@/components/Dialog";
import { LinkButton } from "@/components/PageLink";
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
  const buttons = (
    <>
      <LinkButton to={details}>Open details</LinkButton>
      <Button onClick={test.reset} data-autofocus>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title={`Test of ${name}`} size={560} onClose={test.reset} buttons={buttons}>
      <TestOutcome test={test} tested={tested && { ...tested, onConnect: test.reset, retest: test.mutate }} />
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
