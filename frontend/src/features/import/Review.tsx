import { Button, Checkbox, Group, Pagination, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { bodyOf, client } from "@/api/client";
import { problemOf } from "@/api/problem";
import { useMe } from "@/api/queries";
import { Declined, withNewSecrets } from "@/api/review";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { LeaveGuard } from "@/components/LeaveGuard";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { count, firstFew } from "@/lib/format";
import { holds } from "@/lib/permissions";
import { DestinationFields, type Options } from "./DestinationFields";
import { ItemCard } from "./ItemCard";
import { entryOf, type Item, itemOf } from "./item";
import { useDestination } from "./useDestination";
import { usePlan } from "./usePlan";

const pageSize = 50;

interface Props {
  found: Schema<"ImportedServer">[];
  onBack: () => void;
  onSaved: (outcomes: Schema<"ImportOutcome">[]) => Promise<void> | void;
}

export function Review({ found, onBack, onSaved }: Props) {
  const destination = useDestination();
  const mayTrust = holds(useMe(), "catalog:trust");
  const [items, setItems] = useState(() => found.map(itemOf));
  const [dirty, setDirty] = useState(false);
  const [options, setOptions] = useState<Options>({});
  const [trust, setTrust] = useState(false);
  const [page, setPage] = useState(1);
  const update = useCallback((positions: number[], edits: Partial<Item>) => {
    setItems((current) => current.map((item, at) => (positions.includes(at) ? { ...item, ...edits } : item)));
    setDirty(true);
  }, []);

  const chosen = items.flatMap((item, at) => (item.chosen ? [at] : []));
  const request = {
    ...destination.request,
    ...options,
    noSecrets: !!destination.secretsDenied,
    servers: items.filter((item) => item.chosen).map(entryOf),
  };
  const save = useMutation({
    mutationFn() {
      const secrets = outcomes
        .filter(({ status }) => status === "new")
        .flatMap(({ values }) => values.flatMap(({ secret }) => secret ?? []));
      const digests = Object.fromEntries(outcomes.map(({ server, digest }) => [server.name, digest]));
      return withNewSecrets(secrets, () => bodyOf(client.POST("/imports", { body: { ...request, trust, digests } })));
    },
    onSuccess: ({ servers }) => onSaved(servers),
    // What refused it may have happened since the plan was made.
    onError: (error): void => void (problemOf(error)?.status === 409 && plan.retry()),
  });
  const plan = usePlan(request, chosen, !save.isSuccess);
  const outcomes = chosen.flatMap((at) => plan.outcomes?.[at] ?? []);
  const refused = chosen.filter((at) => plan.outcomes?.[at]?.status === "refused");

  const first = (page - 1) * pageSize;
  const obstacle =
    destination.denied ??
    (chosen.length === 0
      ? "Tick a server."
      : refused.length > 0
        ? "Edit or untick those that are refused."
        : undefined);
  const confirmBack = (close: () => void) => (
    <ConfirmDialog title="Discard your changes?" confirmLabel="Discard" action={async () => onBack()} onClose={close}>
      They have not been saved.
    </ConfirmDialog>
  );
  return (
    <Stack>
      {dirty && <LeaveGuard />}
      <DestinationFields destination={destination} options={options} onChange={setOptions} />
      <ProblemNotice
        error={plan.error}
        action={
          <Button size="xs" variant="default" onClick={plan.retry}>
            Try again
          </Button>
        }
      />
      {items.slice(first, first + pageSize).map((item, index) => {
        const at = first + index;
        return (
          <ItemCard
            key={at}
            item={item}
            outcome={plan.outcomes?.[at]}
            home={destination.home}
            at={at}
            onUpdate={update}
          />
        );
      })}
      <Pagination
        total={Math.ceil(items.length / pageSize)}
        value={page}
        onChange={setPage}
        hideWithOnePage
        withControls={false}
      />
      {refused.length > 0 && (
        <Notice
          tone="warn"
          title={`${count(refused.length, "server")} cannot be saved`}
          action={
            <Button size="xs" variant="default" onClick={() => update(refused, { chosen: false })}>
              Leave out
            </Button>
          }
        >
          An import saves all of its servers or none. Edit or leave out{" "}
          {firstFew(
            refused.map((at) => items[at]?.server.name ?? ""),
            10,
          )}
          .
        </Notice>
      )}
      {mayTrust && (trust || outcomes.some(({ needsTrust }) => needsTrust)) && (
        <Checkbox
          label={destination.home.scope === "platform" ? "Trust and enable these servers" : "Trust these servers"}
          description="Tasks may then run each command above, read its host variables and reach private addresses."
          checked={trust}
          onChange={(event) => setTrust(event.currentTarget.checked)}
        />
      )}
      <SaveProblem error={save.error} />
      <Group gap="xs">
        <ActionButton
          denied={obstacle}
          loading={save.isPending || (!plan.isCurrent && !plan.error)}
          onClick={save.mutate}
        >
          {trust ? "Save and trust" : "Save"} {count(chosen.length, "server")}
        </ActionButton>
        <ActionButton variant="default" onClick={onBack} dialog={dirty ? confirmBack : undefined}>
          Back to the file
        </ActionButton>
      </Group>
    </Stack>
  );
}

function SaveProblem({ error }: { error: Error | null }) {
  const problem = problemOf(error);
  const isUnanswered = error && !(error instanceof Declined) && (!problem || problem.status >= 500);
  return (
    <>
      <ProblemNotice error={error} />
      {isUnanswered && <Notice>All of the servers were saved or none. It is safe to save again.</Notice>}
    </>
  );
}
