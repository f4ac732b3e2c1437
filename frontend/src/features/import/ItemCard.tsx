import { Anchor, Checkbox, Group, Stack, Text, TextInput } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Home, Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Badge } from "@/components/Badge";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Panel } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { ServerBadges } from "@/components/server/ServerBadges";
import { ServerFields } from "@/components/server/ServerFields";
import { useForm } from "@/hooks/useForm";
import { paths } from "@/lib/paths";
import { draftOf, specOf } from "@/lib/serverSpec";
import { credentialKey, edited, homeFor, type Item, variableFor, withoutCredentials } from "./plan";
import type { Destination } from "./useDestination";

interface Props {
  item: Item;
  destination: Destination;
  onChange: (edits: Partial<Item>) => void;
}

export function ItemCard({ item, destination, onChange }: Props) {
  const { server, sourceName, chosen, saved, notes } = item;
  const home = homeFor(server, destination.home);
  // A credential in a row has its own offer, which says the same.
  const isOffered = ({ code, field }: Schema<"ImportNote">) =>
    code === "literal_credential" && field?.endsWith(".value");
  if (saved) {
    return (
      <Panel p="md">
        <Group gap="xs">
          <Anchor component={Link} to={paths.server(saved, saved.name)} fw={600}>
            {saved.name}
          </Anchor>
          <Text size="sm" c="dimmed" flex={1}>
            Saved to the {saved.scope}
          </Text>
          <ServerBadges server={saved} />
        </Group>
      </Panel>
    );
  }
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
          <ActionButton
            ml="auto"
            size="xs"
            variant="default"
            icon={IconPencil}
            dialog={(close) => (
              <EditDialog
                server={server}
                home={home}
                onEdited={(spec) => onChange(edited(item, spec))}
                onClose={close}
              />
            )}
          >
            Edit
          </ActionButton>
        </Group>
        {chosen && (
          <>
            <DefinitionFacts definition={withoutCredentials(item, !!destination.secretHome).spec} />
            <CredentialOffers item={item} destination={destination} onChange={onChange} />
            {home !== destination.home && (
              <Notice>A stdio server is saved to the project, and this environment then asks for it.</Notice>
            )}
            {notes
              .filter((note) => !isOffered(note))
              .map(({ field, message }) => (
                <Notice key={field + message} tone="info">
                  {message}
                </Notice>
              ))}
            <ProblemNotice error={item.error} />
          </>
        )}
      </Stack>
    </Panel>
  );
}

function CredentialOffers({ item: { credentials, keptLiteral }, destination: { secretHome }, onChange }: Props) {
  return credentials.map((credential, index) => {
    const key = credentialKey(credential);
    const kept = keptLiteral.includes(key);
    const offer = secretHome
      ? `Store ${credential.slot} as a secret in ${secretHome.name}`
      : `Leave the value of ${credential.slot} out, and read it from the host variable ${variableFor(credential)}`;
    return (
      <Group key={key} gap="xs" mih={30}>
        <Checkbox
          label={offer}
          description={kept && "As a literal it is visible to everyone who can read this server."}
          checked={!kept}
          onChange={() =>
            onChange({ keptLiteral: kept ? keptLiteral.filter((other) => other !== key) : [...keptLiteral, key] })
          }
        />
        {secretHome && !kept && (
          <TextInput
            aria-label={`Secret name for ${credential.slot}`}
            size="xs"
            w={240}
            value={credential.secret}
            onChange={(event) =>
              onChange({
                credentials: credentials.with(index, { ...credential, secret: event.currentTarget.value.trim() }),
              })
            }
          />
        )}
      </Group>
    );
  });
}

interface EditProps {
  server: Schema<"ServerSpec">;
  home: Home;
  onEdited: (server: Schema<"ServerSpec">) => void;
  onClose: () => void;
}

function EditDialog({ server, home, onEdited, onClose }: EditProps) {
  const form = useForm({ initial: draftOf(server), save: async (draft) => onEdited(specOf(draft)), onSaved: onClose });
  return (
    <FormDialog title={`Edit ${server.name}`} size={680} form={form} onClose={onClose} submitLabel="Apply">
      <ServerFields form={form} home={home} />
    </FormDialog>
  );
}
