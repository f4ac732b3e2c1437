import { useMutation } from "@tanstack/react-query";
import { ifMatch } from "@/api/client";
import { saveEnvironment } from "@/api/environments";
import { useEnvironment } from "@/api/queries";
import { useImpact } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";

/** A project's server is only on offer until something asks for it, which is easily missed. */
export function UnusedNotice({ server }: { server: Schema<"Server"> }) {
  const { name, project = "", enabled, readiness } = server;
  const environment = useEnvironment(project, readiness?.environment).data;
  const uses = useImpact(server).data?.uses;
  const ask = useMutation({
    mutationFn: (asker: Schema<"Environment">) =>
      saveEnvironment(
        project,
        { ...asker, additional: [...new Set(asker.additional).add(name)] },
        ifMatch(asker.revision),
      ),
  });
  if (!enabled || !environment || uses?.length !== 0 || readiness?.instead) return null;
  const button = (
    <ActionButton size="xs" variant="default" loading={ask.isPending} onClick={() => ask.mutate(environment)}>
      Use it in {environment.name}
    </ActionButton>
  );
  return (
    <>
      <Notice title="No environment uses it yet" action={button}>
        A task gets it only if its environment, flow, profile or launch names it.
      </Notice>
      <ProblemNotice error={ask.error} />
    </>
  );
}
