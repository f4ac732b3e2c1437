import { Button, Group, Loader } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useLocation, useNavigate } from "react-router";
import { problemOf } from "@/api/problem";
import { useMe } from "@/api/queries";
import { Dialog } from "@/components/Dialog";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { TestOutcome } from "@/components/server/TestOutcome";
import { ToolNames } from "@/components/server/ToolNames";
import { TrustDialog } from "@/components/server/TrustDialog";
import { type ConnectRequest, connecting } from "@/lib/connecting";
import { holds } from "@/lib/permissions";
import { isGone } from "./failures";
import { Remedies } from "./Remedies";
import { advance } from "./steps";
import { noteTrip, startOf } from "./trip";

/** Runs a request from the moment that it opens, and shows where that stops. */
export function ConnectDialog({ request }: { request: ConnectRequest }) {
  const { target } = request;
  const mayTrust = holds(useMe(), "catalog:trust");
  const location = useLocation();
  const navigate = useNavigate();
  const run = useMutation({ mutationFn: () => advance(request, mayTrust) });
  const { server, result, toReview, attempt } = run.data ?? {};

  const started = useRef(false);
  useEffect(() => {
    if (!started.current) run.mutate();
    started.current = true;
  }, [run.mutate]);
  useEffect(() => {
    if (!attempt) return;
    noteTrip(attempt.id, { from: startOf(location) });
    connecting.end();
    void navigate(`/connect/${attempt.id}`);
  }, [attempt, location, navigate]);

  if (toReview) return <TrustDialog server={toReview} onTrusted={run.mutate} onClose={connecting.end} />;
  const code = problemOf(run.error)?.code;
  const buttons = (
    <>
      {run.error && !isGone(code) && (
        <Remedies target={target} code={code} message={run.error.message} onRetry={run.mutate} />
      )}
      <Button variant={result?.ok ? "filled" : "default"} onClick={connecting.end} data-autofocus>
        {result || run.error ? "Done" : "Cancel"}
      </Button>
    </>
  );
  return (
    <Dialog title={`Connect ${target.name}`} size={560} onClose={connecting.end} buttons={buttons}>
      {result ? (
        <>
          <TestOutcome
            test={{ data: result, error: null, isPending: false }}
            tested={server && { server, target, retest: run.mutate }}
          />
          <ToolNames tools={result.tools} />
        </>
      ) : isGone(code) ? (
        <Notice tone="warn" role="alert" title={`${target.name} has been removed or renamed`}>
          Press Connect on a server that has the same URL. If you need none, disconnect it under My connections.
        </Notice>
      ) : run.error ? (
        <ProblemNotice error={run.error} />
      ) : (
        <Group role="status" gap="xs" py="xs">
          <Loader size="xs" /> Asking the server how to connect…
        </Group>
      )}
    </Dialog>
  );
}
