import { CloseButton, Divider, Group, Select, Stack, Switch, Text, TextInput, Title } from "@mantine/core";
import { IconArrowRight, IconTrash, IconX } from "@tabler/icons-react";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import type { Edit } from "../editor/check";
import { useEditor } from "../editor/useEditor";
import { wideList } from "../editor/wideList";
import type { FlowProps } from "./FlowsPage";
import { TransitionDialog } from "./TransitionDialog";
import { WantedRefs } from "./WantedRefs";

type Props = FlowProps & { node: Schema<"Node">; onClose: () => void };

export function NodePanel({ manifest, flow, node, onClose }: Props) {
  const { edit, denied } = useEditor();
  const [typed, setTyped] = useState<string>();
  const set = (change: Omit<Edit, "op">) => edit({ op: "setNode", flow: flow.id, node: node.id, ...change });
  function saveType() {
    if (typed?.trim() && typed.trim() !== node.type) set({ type: typed.trim() });
    setTyped(undefined);
  }
  const transitions = Object.entries(node.transitions);
  const ids = flow.nodes.map(({ id }) => id);
  return (
    <Stack component="section" aria-label="Node settings">
      <Group justify="space-between" wrap="nowrap" align="flex-start">
        <div style={{ minWidth: 0 }}>
          <Text size="xs" c="dimmed">
            Node
          </Text>
          <Title order={2}>{node.id}</Title>
        </div>
        <CloseButton aria-label="Back to the flow's settings" onClick={onClose} />
      </Group>
      <Group align="flex-end">
        <TextInput
          label="Type"
          flex="1 1 8rem"
          spellCheck={false}
          disabled={!!denied}
          value={typed ?? node.type ?? ""}
          onChange={(event) => setTyped(event.currentTarget.value)}
          onBlur={saveType}
          onKeyDown={(event) => event.key === "Enter" && saveType()}
        />
        <Switch
          label="Enabled"
          mb={8}
          disabled={!!denied}
          checked={node.enabled}
          onChange={(event) => set({ enabled: event.currentTarget.checked })}
        />
      </Group>
      {!node.enabled && (
        <Text size="xs" c="dimmed">
          A disabled node requires nothing.
        </Text>
      )}
      <WantedRefs
        manifest={manifest}
        owner={{ flow: flow.id, node: node.id }}
        value={node}
        onChange={(refs) => set({ refs })}
      />
      <Divider />
      <Stack gap={6} role="group" aria-label="Transitions">
        <Text size="sm" fw={500}>
          Transitions
        </Text>
        {transitions.map(([outcome, target]) => (
          <Group key={outcome} gap={6}>
            <Text size="sm" miw="min(4.5rem, 100%)" maw="100%">
              {outcome}
            </Text>
            <Group gap={6} wrap="nowrap" flex="1 1 10rem" miw={0}>
              <IconArrowRight size={14} aria-hidden style={{ flex: "none" }} />
              <Select
                aria-label={`On ${outcome}, go to`}
                size="xs"
                flex={1}
                {...wideList}
                searchable
                limit={50}
                disabled={!!denied}
                data={[...new Set([target, ...ids])]}
                value={target}
                onChange={(id) => id && set({ transitions: { ...node.transitions, [outcome]: id } })}
              />
              <IconButton
                label={`Remove the transition on ${outcome}`}
                icon={IconX}
                denied={denied}
                onClick={() =>
                  set({ transitions: Object.fromEntries(transitions.filter(([other]) => other !== outcome)) })
                }
              />
            </Group>
          </Group>
        ))}
        {!denied && transitions.length === 0 && (
          <Text size="xs" c="dimmed">
            None yet. You can also drag from the dot under a node to another node.
          </Text>
        )}
      </Stack>
      <Group justify="space-between" gap="xs">
        <ActionButton
          size="xs"
          variant="default"
          denied={denied}
          dialog={(close) => <TransitionDialog flow={flow} source={node.id} onClose={close} />}
        >
          Add transition
        </ActionButton>
        <ActionButton
          size="xs"
          variant="default"
          icon={IconTrash}
          denied={denied}
          onClick={() => edit({ op: "removeNode", flow: flow.id, node: node.id })}
        >
          Remove node
        </ActionButton>
      </Group>
    </Stack>
  );
}
