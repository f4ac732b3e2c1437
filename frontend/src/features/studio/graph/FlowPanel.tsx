import { Divider, Group, Stack, Text, Title } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { ActionButton } from "@/components/ActionButton";
import { count } from "@/lib/format";
import { useEditor } from "../editor/useEditor";
import type { FlowProps } from "./FlowsPage";
import { ProjectUse } from "./ProjectUse";
import { WantedRefs } from "./WantedRefs";

export function FlowPanel({ manifest, flow }: FlowProps) {
  const { edit, denied } = useEditor();
  return (
    <Stack component="section" aria-label="Flow settings">
      <div>
        <Text size="xs" c="dimmed">
          Flow · {count(flow.nodes.length, "node")}
        </Text>
        <Title order={2}>{flow.name}</Title>
        <Text size="xs" c="dimmed" mt={4}>
          Every node gets the MCPs below. Select a node to give it its own.
        </Text>
      </div>
      <WantedRefs
        manifest={manifest}
        owner={{ flow: flow.id }}
        value={flow}
        onChange={(refs) => edit({ op: "setFlowRefs", flow: flow.id, refs })}
      />
      <ProjectUse flow={flow.id} />
      <Divider />
      <Group>
        <ActionButton
          size="xs"
          variant="default"
          icon={IconTrash}
          denied={denied}
          onClick={() => edit({ op: "removeFlow", flow: flow.id })}
        >
          Remove flow
        </ActionButton>
      </Group>
    </Stack>
  );
}
