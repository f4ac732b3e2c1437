import { Divider, Group } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEnvironment } from "@/api/queries";
import { testRef } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ClassBadge } from "@/components/Badge";
import { Account } from "@/components/connection/Account";
import { Dialog } from "@/components/Dialog";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Reasons } from "@/components/Reasons";
import { Section } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { HealthNotice } from "@/components/server/Health";
import { RefDrifts } from "@/components/server/RefDrifts";
import { TestOutcome } from "@/components/server/TestOutcome";
import { ruleFacts } from "@/components/tools/ruleFacts";
import { denial } from "@/lib/permissions";
import { useProjectContext } from "../ProjectMcpsFrame";
import { BindingForm } from "./BindingForm";
import { ResolutionPicture } from "./ResolutionPicture";
import { type RefView, useRefDetails } from "./refQueries";

interface Props {
  context: RefView;
}

export function RefDrawer({ onClose, ...props }: Props & { onClose: () => void }) {
  const { seesBindings } = useProjectContext();
  const details = useRefDetails(props.context, seesBindings);
  const entry = details.data?.entry;
  const title = (
    <Group component="span" gap="xs">
      {props.context.ref} {entry && <ClassBadge value={entry.class} />}
    </Group>
  );
  return (
    <Dialog side title={title} size={740} onClose={onClose}>
      <Loaded query={details}>{(loaded) => <RefDetails {...props} {...loaded} />}</Loaded>
    </Dialog>
  );
}

function RefDetails({
  context,
  entry,
  binding,
}: Props & { entry?: Schema<"LedgerEntry">; binding?: Schema<"Binding"> }) {
  const { project, environment, ref } = context;
  const { denied, seesBindings } = useProjectContext();
  const server = entry?.server;
  const target = { name: ref, project, environment };
  const test = useMutation({ mutationFn: () => testRef(project, environment, ref) });
  const askers = (required: boolean) =>
    entry?.sources
      .filter((source) => source.kind !== "binding" && source.required === required)
      .map(({ kind, name, unavailable }) => `${kind} ${name}${unavailable ? " (does not get it)" : ""}`)
      .join(", ");
  // A connection that has expired says so itself.
  const reasons = entry?.reasons.filter(({ code }) => code !== "sign_in_required" || !entry.connection);
  const testDenied = denial(useEnvironment(project, environment).data, "tasks:create", "projects:admin");
  return (
    <>
      {!!reasons?.length && (
        <Reasons reasons={reasons} context={{ ...context, server, connectLabel: "Connect account" }} />
      )}
      {entry?.connection && (
        <Section plain title="OAuth connection">
          <Account connection={entry.connection} target={target} />
        </Section>
      )}
      {server?.via === "precedence" && <RefDrifts project={project} environment={environment} server={server} />}
      {entry && <HealthNotice name={entry.ref} health={entry.health} besideTest />}
      <Section plain title="How it resolves">
        <ResolutionPicture context={context} entry={entry} binding={binding} />
      </Section>
      <Facts facts={{ "Required by": askers(true), "Additional for": askers(false) }} />
      {seesBindings && (
        <>
          <Divider />
          <BindingForm
            context={context}
            denied={denied}
            entry={entry}
            binding={binding}
            tools={test.data?.ok ? test.data.tools : undefined}
            onChanged={test.reset}
          />
        </>
      )}
      {server && (
        <>
          <Divider />
          <Section
            plain
            title="Test in this project"
            description={`With the saved overlay, and your secrets in ${environment}.`}
            actions={
              <ActionButton
                size="xs"
                variant="default"
                denied={testDenied}
                loading={test.isPending}
                onClick={test.mutate}
              >
                Test connection
              </ActionButton>
            }
          >
            <TestOutcome test={test} last={entry.lastTest} tested={{ server, target }} />
          </Section>
          <Divider />
          <Section plain title="Effective definition">
            <DefinitionFacts definition={server} more={ruleFacts(server)} />
          </Section>
        </>
      )}
    </>
  );
}
