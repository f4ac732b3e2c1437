import "@xyflow/react/dist/base.css";
import { Group } from "@mantine/core";
import { IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import { Background, Panel, Position, ReactFlow, useReactFlow, useStoreApi } from "@xyflow/react";
import { useEffect, useMemo } from "react";
import type { Schema } from "@/api/types";
import { IconButton } from "@/components/ActionButton";
import classes from "./Canvas.module.css";
import { layOut, nodeHeight, nodeWidth } from "./layout";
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
const firstViewHeight = 700;
const hint = "Press Enter to open this node's settings.";
const ariaLabelConfig = { "node.a11yDescription.default": hint, "node.a11yDescription.keyboardDisabled": hint };

interface Props {
  steps: Schema<"Node">[];
  selected?: string;
  readinessOf: CardNode["data"]["readinessOf"];
  onSelect: (id: string | undefined) => void;
  /** Without it, nodes cannot be connected. */
  onConnect?: (source: string, target: string) => void;
}

export function Canvas({ steps, selected, readinessOf, onSelect, onConnect }: Props) {
  const view = useReactFlow();
  const store = useStoreApi();
  const { cards, lines } = useMemo(() => {
    const { positions, routes } = layOut(steps);
    const byId = new Map(steps.map((node) => [node.id, node]));
    const cards = [...positions].map(([id, position]): CardNode => {
      const data = { node: byId.get(id) as Schema<"Node">, readinessOf };
      return { id, type: "card", ariaLabel: `Node ${id}`, position, ...size, measured: size, handles, data };
    });
    const lines = routes.map((route, index): RoutedEdge => {
      const { source, target, outcome } = route;
      return {
        id: String(index),
        type: "route",
        source,
        target,
        ariaLabel: `${source} to ${target} on ${outcome}`,
        data: { route },
      };
    });
    return { cards, lines };
  }, [steps, readinessOf]);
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
    if (left >= 0 && top >= 0 && left + nodeWidth * zoom <= width && top + nodeHeight * zoom <= height) return;
    void view.setCenter(x + nodeWidth / 2, y + nodeHeight / 2, { zoom: Math.max(zoom, 0.75) });
  }, [x, y, store, view]);

  // A long flow opens readably on its start, or around the chosen node, and not as a sliver.
  const framed = cards.filter(({ position }) => Math.abs(position.y - (y ?? 0)) < firstViewHeight / (y ? 1.4 : 1));
  const framing = { nodes: framed, maxZoom: 1, padding: 0.22 };
  return (
    <ReactFlow
      className={classes.canvas}
      aria-label="Flow graph"
      ariaLabelConfig={ariaLabelConfig}
      nodes={nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      fitView
      fitViewOptions={framing}
      minZoom={0.15}
      maxZoom={1.5}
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
        <Group gap={4}>
          <IconButton outlined label="Zoom in" icon={IconPlus} onClick={() => view.zoomIn()} />
          <IconButton outlined label="Zoom out" icon={IconMinus} onClick={() => view.zoomOut()} />
          <IconButton outlined label="Fit the view" icon={IconFocusCentered} onClick={() => view.fitView(framing)} />
        </Group>
      </Panel>
    </ReactFlow>
  );
}
