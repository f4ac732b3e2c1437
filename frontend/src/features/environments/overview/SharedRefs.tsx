import { Group, Text } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { ifMatch } from "@/api/client";
import { saveEnvironment } from "@/api/environments";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { Section } from "@/components/Section";
import { useMayOpen } from "@/hooks/usePageAccess";
import { byName } from "@/lib/names";
import { paths } from "@/lib/paths";
import { useEnvironmentDenial } from "../useEnvironmentForm";
import { Chip } from "./Chip";
import { RefsDialog } from "./dialogs";

interface Props {
  environment: Schema<"Environment">;
  entries: Schema<"LedgerEntry">[];
}

export function SharedRefs({ environment, entries }: Props) {
  const { project, name, required = [], additional = [], revision } = environment;
  const shared = [...new Set([...required, ...additional])];
  const entryOf = byName(entries, ({ ref }) => ref);
  const opensLedger = useMayOpen(paths.ledger(project, { environment: name }));
  const denied = useEnvironmentDenial(environment);
  const navigate = useNavigate();

  function confirmRemoval(ref: string, close: () => void) {
    const without = (refs: string[]) => refs.filter((other) => other !== ref);
    const remove = () =>
      saveEnvironment(
        project,
        { ...environment, required: without(required), additional: without(additional) },
        ifMatch(revision),
      );
    return (
      <ConfirmDialog title={`Stop using ${ref}?`} confirmLabel="Remove" action={remove} onClose={close}>
        This environment will no longer ask for it. The server itself stays, and running tasks are unaffected.
      </ConfirmDialog>
    );
  }

  return (
    <Section
      plain
      title="Shared servers"
      description="The project and platform servers that this environment also asks for."
    >
      <Group gap={8}>
        {shared.map((ref) => (
          <Chip
            key={ref}
            name={ref}
            entry={entryOf(ref)}
            onOpen={opensLedger ? () => navigate(paths.ledger(project, { environment: name, ref })) : undefined}
            remove={{ denied, dialog: (close) => confirmRemoval(ref, close) }}
          />
        ))}
        <IconButton
          label="Use a shared server"
          icon={IconPlus}
          size={32}
          outlined
          denied={denied}
          dialog={(close) => <RefsDialog environment={environment} onClose={close} />}
        />
        {shared.length === 0 && (
          <Text size="sm" c="dimmed">
            None yet
          </Text>
        )}
      </Group>
    </Section>
  );
}
