/** Lays a flow out from the top down. A flow's file stores no positions, so the same flow always looks the same. */

import { Graph, layout } from "@dagrejs/dagre";
import { type Link, planOf, type Step } from "./plan";

export const nodeWidth = 224;
export const nodeHeight = 84;
/** The room beside a node for its loop and its jumps. */
export const asideWidth = 132;
const labelHeight = 18;
const letterWidth = 7;
const longestLabel = 18;
const maxColumns = 3;

export interface Point {
  x: number;
  y: number;
}

export interface Route extends Link {
  label: Point & { text: string; width: number };
  /** In pairs: the line curves from the first of each to the second, and goes straight on to the next pair. */
  points: Point[];
}

export interface Place extends Point {
  /** The outcomes on which the node repeats. */
  loop?: Link;
  /** Its transitions that are named beside it, and not drawn. */
  jumps: Link[];
}

export function layOut(steps: Step[]): { places: Map<string, Place>; routes: Route[] } {
  const { lines, loops, jumps, rowOf } = planOf(steps);
  const graph = new Graph({ multigraph: true }).setGraph({ nodesep: 40, edgesep: 16, ranksep: 64 });
  // dagre keeps its nodes in plain objects, where an ID such as __proto__ would not do.
  const keys = new Map(steps.map(({ id }, index) => [id, `n${index}`]));
  const key = (id: string) => keys.get(id) as string;
  for (const { id } of steps) {
    const aside = loops.has(id) || jumps.get(id)?.length ? asideWidth : 0;
    graph.setNode(key(id), { width: nodeWidth + 2 * aside, height: nodeHeight });
  }
  const goesUp = ({ source, target }: Link) => rowOf(source) > rowOf(target);
  const edges = lines.map((link, index) => {
    const [top, bottom] = goesUp(link) ? [link.target, link.source] : [link.source, link.target];
    const edge = { v: key(top), w: key(bottom), name: String(index) };
    const text = shortened(link.outcomes);
    // The heavier line is the straighter one, so the way forward is easy to follow.
    const weight = goesUp(link) ? 1 : 2;
    graph.setEdge(edge, { width: text.length * letterWidth, height: labelHeight, labelpos: "c", weight });
    return { link, edge, text };
  });
  // Unseen lines fold the nodes that have none into rows.
  const linked = new Set(lines.flatMap(({ source, target }) => [source, target]));
  const loose = steps.map(({ id }) => id).filter((id) => !linked.has(id));
  for (const [index, id] of loose.slice(maxColumns).entries()) graph.setEdge(key(loose[index] as string), key(id), {});
  layout(graph);

  const centreOf = (id: string): Point => graph.node(key(id));
  const places = new Map(
    steps.map(({ id }): [string, Place] => {
      const { x, y } = centreOf(id);
      return [id, { x: x - nodeWidth / 2, y: y - nodeHeight / 2, loop: loops.get(id), jumps: jumps.get(id) ?? [] }];
    }),
  );
  const routes = edges.map(({ link, edge, text }): Route => {
    const { x, y, width, points } = graph.edge(edge);
    const stops: Point[] = points.slice(1, -1);
    if (goesUp(link)) stops.reverse();
    return {
      ...link,
      label: { x, y, width, text },
      points: through(centreOf(link.source), stops, centreOf(link.target)),
    };
  });
  return { places, routes };
}

function shortened(text: string): string {
  return text.length > longestLabel ? `${text.slice(0, longestLabel - 1)}…` : text;
}

/** dagre gives a stop in each row of labels and of nodes. Going straight through those, a line passes behind none. */
function through(source: Point, stops: Point[], target: Point): Point[] {
  const down = Math.sign(target.y - source.y);
  const passes = stops.flatMap(({ x, y }, index) => {
    const reach = (down * (index % 2 === 0 ? labelHeight : nodeHeight)) / 2;
    return [
      { x, y: y - reach },
      { x, y: y + reach },
    ];
  });
  return [portOf(source, stops[0] as Point), ...passes, portOf(target, stops.at(-1) as Point)];
}

/** Where a line meets a node: the farther aside its next stop is, the nearer to the corner. */
function portOf(centre: Point, stop: Point): Point {
  const reach = nodeWidth / 2 - 12;
  return {
    x: centre.x + reach * Math.tanh((stop.x - centre.x) / nodeWidth),
    y: centre.y + (Math.sign(stop.y - centre.y) * nodeHeight) / 2,
  };
}
