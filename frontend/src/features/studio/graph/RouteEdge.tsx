import { BaseEdge, type Edge, type EdgeProps } from "@xyflow/react";
import { memo } from "react";
import type { Point, Route } from "./layout";

export type RoutedEdge = Edge<{ route: Route }, "route">;

const radius = 10;
const longestLabel = 14;

/** The point that is a corner's radius along the way from one point to another. */
function towards(from: Point, to: Point): string {
  const share = Math.min(radius / (Math.hypot(to.x - from.x, to.y - from.y) || 1), 0.5);
  return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
}

/** A line through the points with rounded corners, and an arrowhead that points down at its end. */
function pathThrough(points: Point[]): string {
  const line = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    const here = `${point.x} ${point.y}`;
    if (!before) return `M ${here}`;
    return after ? `L ${towards(point, before)} Q ${here} ${towards(point, after)}` : `L ${here}`;
  });
  return `${line.join(" ")} m -4.5 -7 l 4.5 6 l 4.5 -6`;
}

export const RouteEdge = memo(function RouteEdge({ data }: EdgeProps<RoutedEdge>) {
  if (!data) return null;
  const { points, outcome } = data.route;
  const [start = { x: 0, y: 0 }] = points;
  return (
    <BaseEdge
      path={pathThrough(points)}
      label={outcome.length > longestLabel ? `${outcome.slice(0, longestLabel - 1)}…` : outcome}
      labelX={start.x}
      labelY={start.y + 18}
      labelBgPadding={[4, 1]}
      labelBgBorderRadius={4}
    />
  );
});
