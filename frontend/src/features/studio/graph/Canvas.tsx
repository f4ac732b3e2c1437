import { textScale } from "@/lib/textScale";
import "@xyflow/react/dist/base.css";
import { Group } from "@mantine/core";
import { IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import { Background, Panel, Position, ReactFlow, useReactFlow, useStore, useStoreApi } from "@xyflow/react";
import { useEffect, useEffectEvent, useLayoutEffect, useMemo } from "react";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import type { EntryOf } from "../editor/readiness";
import classes from "./Canvas.module.css";
import { boundsOf, firstView } from "./framing";
import { layOut, nodeHeight, nodeWidth, type Place } from "./layout";
import { type CardNode, NodeCard } from "./NodeCard";
import { type RoutedEdge, RouteEdge } from "./RouteEdge";

const nodeTypes = { card: NodeCard };
const edgeTypes = { route: RouteEdge };
const size = { width: nodeWidth, height: nodeHeight };
// With sizes and handles known beforehand, only the nodes in view are ever drawn.
const handles: CardNode["handles"] = [
  { type: "target", position: Position.Top, x: nodeWidth / 2, y: 0 },
  { type: "source", position: Position.Bottom, x: nodeWidth / 2, y: nodeHeight },
];
const hint = "Press Enter to open this node's settings.";
const ariaLabelConfig = { "node.a11yDescription.default": hint, "node.a11yDescription.keyboardDisabled": hint };

interface Props {
  steps: Schema<"Node">[];
  selected?: string;
  entryOf: EntryOf;
  onSelect: (id: string | undefined) => void;
  /** Without it, nodes cannot be connected. */
  onConnect?: (source: string, target: string) => void;
}

export function Canvas({ steps, selected, entryOf, onSelect, onConnect }: Props) {
  const view = useReactFlow();
  const store = useStoreApi();
  // Most edits leave the shape as it is, and laying out is the slow part.
  const shape = useMemo(() => JSON.stringify(steps.map(({ id, transitions }) => ({ id, transitions }))), [steps]);
  const { places, routes } = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const cards = useMemo(
    () =>
      steps.map((node): CardNode => {
        const { id } = node;
        const { x, y, loop, jumps } = places.get(id) as Place;
        const data = { node, loop, jumps, entryOf };
        return {
          id,
          type: "card",
          ariaLabel: `Node ${id}`,
          position: { x, y },
          ...size,
          measured: size,
          handles,
          data,
        };
      }),
    [steps, places, entryOf],
  );
  const lines = useMemo(
    () =>
      routes.map((route, index): RoutedEdge => {
        const { source, target, outcomes } = route;
        const ariaLabel = `${source} to ${target} on ${outcomes}`;
        return { id: String(index), type: "route", source, target, ariaLabel, data: { route } };
      }),
    [routes],
  );
  const nodes = useMemo(
    () => cards.map((card) => (card.id === selected ? { ...card, selected: true } : card)),
    [cards, selected],
  );
  const edges = useMemo(
    () =>
      lines.map((line) =>
        [line.source, line.target].includes(selected ?? "") ? { ...line, className: classes.lit, zIndex: 1 } : line,
      ),
    [lines, selected],
  );

  // A node that is chosen from elsewhere, or that an edit moves, is brought into view.
  const chosen = cards.find(({ id }) => id === selected);
  const { x, y } = chosen?.position ?? {};
  useEffect(() => {
    if (x === undefined || y === undefined) return;
    const { width, height, transform } = store.getState();
    const [left, top, zoom] = [transform[0] + x * transform[2], transform[1] + y * transform[2], transform[2]];
    if (width === 0) return;
    if (left >= 0 && top >= 0 && left + nodeWidth * zoom <= width && top + nodeHeight * zoom <= height) return;
    void view.setCenter(x + nodeWidth / 2, y + nodeHeight / 2, { zoom: Math.max(zoom, 0.75) });
  }, [x, y, store, view]);

  const hasSize = useStore(({ width, panZoom }) => width > 0 && !!panZoom);
  function frame() {
    const { width, height } = store.getState();
    const focus = (chosen ?? cards[0])?.position;
    if (focus) void view.setViewport(firstView(boundsOf(places, routes), focus, { width, height }, textScale()));
  }
  const frameAtFirst = useEffectEvent(frame);
  useLayoutEffect(() => {
    if (hasSize) frameAtFirst();
  }, [hasSize]);

  return (
    <ReactFlow
      className={classes.canvas}
      aria-label="Flow graph"
      ariaLabelConfig={ariaLabelConfig}
      nodes={nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      minZoom={0.15}
      maxZoom={3}
      panOnScroll
      onlyRenderVisibleElements={steps.length > 50}
      nodesDraggable={false}
      nodesConnectable={!!onConnect}
      edgesFocusable={false}
      connectionRadius={nodeWidth / 2}
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
      onNodesChange={(changes) => {
        const picks = changes.filter((change) => change.type === "select");
        if (picks.length > 0) onSelect(picks.find((pick) => pick.selected)?.id);
      }}
      onEdgeClick={(_, edge) => onSelect(edge.source)}
      onConnect={({ source, target }) => onConnect?.(source, target)}
    >
      <Background gap={20} size={1.3} color="var(--line-strong)" />
      <Panel position="bottom-left">
        <Group gap={4} data-repeatable>
          <IconButton outlined label="Zoom in" icon={IconPlus} onClick={() => view.zoomIn()} />
          <IconButton outlined label="Zoom out" icon={IconMinus} onClick={() => view.zoomOut()} />
          <IconButton outlined label="Fit the view" icon={IconFocusCentered} onClick={frame} />
        </Group>
      </Panel>
    </ReactFlow>
  );
}
