import { BaseEdge, type Edge, type EdgeProps } from "@xyflow/react";
import { memo } from "react";
import type { Point, Route } from "./layout";

export type RoutedEdge = Edge<{ route: Route }, "route">;

/** How far a line runs straight into its arrowhead. */
const shaft = 8;

function pathThrough(points: Point[]): string {
  const [start, end] = [points[0], points.at(-1)] as [Point, Point];
  const down = Math.sign(end.y - start.y);
  const line = points.with(-1, { x: end.x, y: end.y - down * shaft }).map(({ x, y }, index, all) => {
    const before = all[index - 1];
    if (!before) return `M ${x} ${y}`;
    const middle = (before.y + y) / 2;
    return index % 2 === 0 ? `L ${x} ${y}` : `C ${before.x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return `${line.join(" ")} V ${end.y - down} m -4.5 ${-6 * down} l 4.5 ${6 * down} l 4.5 ${-6 * down}`;
}

export const RouteEdge = memo(function RouteEdge({ data }: EdgeProps<RoutedEdge>) {
  if (!data) return null;
  const { points, label } = data.route;
  return (
    <BaseEdge
      path={pathThrough(points)}
      label={label.text}
      labelX={label.x}
      labelY={label.y}
      labelBgPadding={[4, 1]}
      labelBgBorderRadius={4}
    />
  );
});
