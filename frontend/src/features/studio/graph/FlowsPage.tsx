import { Box, Center, Group, Select } from "@mantine/core";
import { IconPlus, IconSearch, IconSitemap } from "@tabler/icons-react";
import { ReactFlowProvider } from "@xyflow/react";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { ActionButton, IconButton } from "@/components/ActionButton";
import { EmptyState } from "@/components/EmptyState";
import { Panel } from "@/components/Section";
import { useSearchParam } from "@/hooks/useSearchParam";
import classes from "../editor/Editor.module.css";
import { PlaceSelects, useReadiness } from "../editor/readiness";
import { useEditor } from "../editor/useEditor";
import { WithManifest } from "../editor/WithManifest";
import { wideList } from "../editor/wideList";
import { AddFlowDialog } from "./AddFlowDialog";
import { AddNodeDialog } from "./AddNodeDialog";
import { Canvas } from "./Canvas";
import { FlowPanel } from "./FlowPanel";
import { NodePanel } from "./NodePanel";
import { TransitionDialog } from "./TransitionDialog";

export interface FlowProps {
  manifest: Schema<"Manifest">;
  flow: Schema<"Flow">;
}

export function FlowsPage() {
  const { denied } = useEditor();
  const [flowId] = useSearchParam("flow");
  const add = (
    <ActionButton icon={IconPlus} denied={denied} dialog={(close) => <AddFlowDialog onClose={close} />}>
      Add flow
    </ActionButton>
  );
  return (
    <WithManifest>
      {(manifest) => {
        const flow = manifest.flows.find(({ id }) => id === flowId) ?? manifest.flows[0];
        if (flow) return <FlowEditor manifest={manifest} flow={flow} />;
        return (
          <Panel>
            <EmptyState icon={IconSitemap} title="No flows yet" action={add}>
              A flow is a graph of nodes, each of which says which MCPs it needs.
            </EmptyState>
          </Panel>
        );
      }}
    </WithManifest>
  );
}

function FlowEditor({ manifest, flow }: FlowProps) {
  const { denied } = useEditor();
  const [, setFlow] = useSearchParam("flow");
  const [nodeId, select] = useSearchParam("node");
  const [dragged, setDragged] = useState<{ source: string; target: string }>();
  const { entryOf } = useReadiness();
  const node = flow.nodes.find(({ id }) => id === nodeId);
  return (
    <>
      <Group gap="xs" mb="sm">
        <Group gap={4} wrap="nowrap" maw="100%">
          <Select
            aria-label="Flow"
            size="xs"
            w={150}
            {...wideList}
            leftSection={<IconSitemap size={14} aria-hidden />}
            data={manifest.flows.map(({ id }) => id)}
            value={flow.id}
            onChange={(id) => {
              select(undefined);
              setFlow(id);
            }}
          />
          <IconButton
            outlined
            size={30}
            label="Add flow"
            icon={IconPlus}
            denied={denied}
            dialog={(close) => <AddFlowDialog onClose={close} />}
          />
        </Group>
        <Select
          aria-label="Go to node"
          placeholder="Go to node"
          size="xs"
          w={150}
          maw="100%"
          {...wideList}
          leftSection={<IconSearch size={14} aria-hidden />}
          searchable
          selectFirstOptionOnChange
          limit={50}
          nothingFoundMessage="No such node"
          data={flow.nodes.map(({ id }) => id)}
          value={node?.id ?? null}
          onChange={select}
          onFocus={(event) => event.currentTarget.select()}
        />
        <ActionButton
          size="xs"
          variant="default"
          mr="auto"
          icon={IconPlus}
          denied={denied}
          dialog={(close) => <AddNodeDialog flow={flow} after={node} onAdded={select} onClose={close} />}
        >
          Add node
        </ActionButton>
        <PlaceSelects />
      </Group>
      <div className={classes.split}>
        <div className={classes.main}>
          <Center pos="absolute" inset={0} bg="var(--canvas)">
            {flow.nodes.length === 0 ? (
              <EmptyState icon={IconSitemap} title="No nodes yet">
                Add one, and choose the MCPs that it needs.
              </EmptyState>
            ) : (
              <ReactFlowProvider key={flow.id}>
                <Canvas
                  steps={flow.nodes}
                  selected={node?.id}
                  entryOf={entryOf}
                  onSelect={select}
                  onConnect={denied ? undefined : (source, target) => setDragged({ source, target })}
                />
              </ReactFlowProvider>
            )}
          </Center>
        </div>
        <Box key={`${flow.id}/${node?.id}`} className={classes.side} p="min(1rem, 4vw)">
          {node ? (
            <NodePanel manifest={manifest} flow={flow} node={node} onClose={() => select(undefined)} />
          ) : (
            <FlowPanel manifest={manifest} flow={flow} />
          )}
        </Box>
      </div>
      {dragged && <TransitionDialog flow={flow} {...dragged} onClose={() => setDragged(undefined)} />}
    </>
  );
}
