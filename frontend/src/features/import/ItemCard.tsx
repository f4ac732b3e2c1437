import { Checkbox, Group, Stack } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { memo } from "react";
import type { Home, Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { Panel } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { ServerFields } from "@/components/server/ServerFields";
import { allowedFact } from "@/components/tools/ruleFacts";
import { useForm } from "@/hooks/useForm";
import { draftOf, specOf } from "@/lib/serverSpec";
import { edited, type Item } from "./item";
import { ValueChoice } from "./ValueChoice";

interface Props {
  item: Item;
  /** What saving would do with it, once the API has said. */
  outcome?: Schema<"ImportOutcome">;
  home: Home;
  onChange: (edits: Partial<Item>) => void;
}

interface CardProps extends Omit<Props, "onChange"> {
  /** The item's position in the file. */
  at: number;
  onUpdate: (positions: number[], edits: Partial<Item>) => void;
}

/** Memoized, so that typing in one card does not draw the others. */
export const ItemCard = memo(function ItemCard({ item, at, outcome, home, onUpdate }: CardProps) {
  const onChange = (edits: Partial<Item>) => onUpdate([at], edits);
  const { server, sourceName, chosen } = item;
  const editor = (close: () => void) => (
    <EditDialog
      server={server}
      home={outcome?.home ?? home}
      refused={outcome?.errors}
      onEdited={(spec) => onChange(edited(item, spec))}
      onClose={close}
    />
  );
  return (
    <Panel p="md">
      <Stack role="group" aria-label={sourceName} gap="sm">
        <Group gap="xs">
          <Checkbox
            label={server.name}
            fw={600}
            checked={chosen}
            onChange={(event) => onChange({ chosen: event.currentTarget.checked })}
          />
          {server.enabled === false && <Badge>Disabled</Badge>}
          {chosen && outcome?.status === "unchanged" && <Badge tone="good">Already saved</Badge>}
          <ActionButton ml="auto" size="xs" variant="default" icon={IconPencil} dialog={editor}>
            Edit
          </ActionButton>
        </Group>
        {chosen && outcome && <Planned item={item} outcome={outcome} home={home} onChange={onChange} />}
      </Stack>
    </Panel>
  );
});

function Planned({ item, outcome, home, onChange }: Required<Props>) {
  const { server, values, errors } = outcome;
  // A value's choice says what a note about its example would.
  const isAnswered = ({ code, field }: Schema<"ImportNote">) =>
    code === "placeholder" && values.some((value) => value.source === "example" && value.field === field);
  const notes = [...item.notes.filter((note) => !isAnswered(note)), ...outcome.notes];
  return (
    <>
      <DefinitionFacts definition={server} more={{ "Allowed tools": allowedFact(server.tools) }} />
      {values.map((value) => (
        <ValueChoice key={value.id} value={value} item={item} onChange={onChange} />
      ))}
      {outcome.home.scope === "project" && home.scope === "environment" && (
        <Notice>A stdio server is saved to the project, and this environment then asks for it.</Notice>
      )}
      {notes.map(({ field, message }) => (
        <Notice key={field + message} tone="info">
          {message}
        </Notice>
      ))}
      {errors.length > 0 && (
        <Notice tone="bad" role="alert" title="Edit this server, or untick it">
          {errors.map(({ field, message }) => (
            <div key={field + message}>
              {field}: {message}
            </div>
          ))}
        </Notice>
      )}
    </>
  );
}

interface EditProps {
  server: Schema<"ServerSpec">;
  home: Home;
  refused?: Schema<"FieldError">[];
  onEdited: (server: Schema<"ServerSpec">) => void;
  onClose: () => void;
}

function EditDialog({ server, home, refused, onEdited, onClose }: EditProps) {
  const form = useForm({
    initial: draftOf(server),
    refused,
    save: async (draft) => onEdited(specOf(draft)),
    onSaved: onClose,
  });
  return (
    <FormDialog title={`Edit ${server.name}`} size={680} form={form} onClose={onClose} submitLabel="Apply">
      <ServerFields form={form} home={home} />
    </FormDialog>
  );
}
