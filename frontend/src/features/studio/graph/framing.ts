import type { Rect, Viewport } from "@xyflow/react";
import { asideWidth, nodeHeight, nodeWidth, type Place, type Point, type Route } from "./layout";

const margin = 24;
/** The smallest zoom at which a card can still be read. */
const readable = 0.7;

/** The box around all that is drawn. */
export function boundsOf(places: Map<string, Place>, routes: Route[]): Rect {
  const corners = [...places.values()].flatMap(({ x, y, loop, jumps }) => [
    { x, y },
    { x: x + nodeWidth + (loop || jumps.length > 0 ? asideWidth : 0), y: y + nodeHeight },
  ]);
  const labels = routes.flatMap(({ label: { x, y, width } }) =>
    [-1, 1].map((side) => ({ x: x + (side * width) / 2, y })),
  );
  const points = [...corners, ...labels, ...routes.flatMap((route) => route.points)];
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** Shows the whole flow if it can be read so, and otherwise the part around one node. */
export function firstView(bounds: Rect, node: Point, pane: Pick<Rect, "width" | "height">, scale: number): Viewport {
  const room = { width: pane.width - 2 * margin, height: pane.height - 2 * margin };
  const whole = Math.min(room.width / bounds.width, room.height / bounds.height);
  const zoom = Math.min(Math.max(whole, readable * scale), scale, room.width / nodeWidth);
  function offset(start: number, length: number, focus: number, space: number) {
    const half = space / zoom / 2;
    const centre =
      length < 2 * half ? start + length / 2 : Math.min(Math.max(focus, start + half), start + length - half);
    return margin + (half - centre) * zoom;
  }
  return {
    x: offset(bounds.x, bounds.width, node.x + nodeWidth / 2, room.width),
    y: offset(bounds.y, bounds.height, node.y + nodeHeight / 2, room.height),
    zoom,
  };
}
