/** Lays a flow out from the top down. A flow's file stores no positions, so the same flow always looks the same. */

export const nodeWidth = 224;
export const nodeHeight = 84;
const columnPitch = nodeWidth + 40;
const rowPitch = nodeHeight + 76;
const mostColumns = 5;
const lanePitch = 14;
const mostLanes = 12;

export interface Point {
  x: number;
  y: number;
}

interface Step {
  id: string;
  transitions: Record<string, string>;
}

export interface Route {
  source: string;
  outcome: string;
  target: string;
  /** The corners of its line, which never passes behind a node. */
  points: Point[];
}

type Link = Omit<Route, "points">;

export function layOut(steps: Step[]): { positions: Map<string, Point>; routes: Route[] } {
  const links = new Map<string, Link[]>(steps.map(({ id }) => [id, []]));
  for (const { id, transitions } of steps) {
    // A transition may name something that is not a node, such as the orchestrator's own "done".
    const drawn = Object.entries(transitions).filter(([, target]) => links.has(target));
    links.set(
      id,
      drawn.map(([outcome, target]) => ({ source: id, outcome, target })),
    );
  }
  const rows = rowsOf(links);
  const positions = new Map<string, Point>();
  for (const [row, ids] of rows.entries()) {
    for (const [column, id] of ids.entries()) {
      positions.set(id, { x: (column - (ids.length - 1) / 2) * columnPitch - nodeWidth / 2, y: row * rowPitch });
    }
  }
  return { positions, routes: routesOf(links, rows, positions) };
}

/** Puts each node below everything that leads to it, apart from the links that close a loop. */
function rowsOf(links: Map<string, Link[]>): string[][] {
  const seen = new Set<string>();
  const finished: string[] = [];
  function visit(id: string) {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { target } of links.get(id) ?? []) visit(target);
    finished.push(id);
  }
  for (const id of links.keys()) visit(id);

  const depths = new Map<string, number>();
  const settled = new Set<string>();
  for (const id of finished.toReversed()) {
    settled.add(id);
    for (const { target } of links.get(id) ?? []) {
      if (!settled.has(target)) depths.set(target, Math.max(depths.get(target) ?? 0, (depths.get(id) ?? 0) + 1));
    }
  }
  // In the order of discovery, a node's children sit together and in the order of their parents.
  const levels: string[][] = [];
  for (const id of seen) {
    const depth = depths.get(id) ?? 0;
    levels[depth] = [...(levels[depth] ?? []), id];
  }
  return levels.flatMap((ids) =>
    Array.from({ length: Math.ceil(ids.length / mostColumns) }, (_, part) =>
      ids.slice(part * mostColumns, (part + 1) * mostColumns),
    ),
  );
}

/** A link to the next row drops straight to it. Others go round the rows between, on the nearer side. */
function routesOf(links: Map<string, Link[]>, rows: string[][], positions: Map<string, Point>): Route[] {
  const at = (id: string) => positions.get(id) as Point;
  const rowOf = (id: string) => at(id).y / rowPitch;
  function sideOf({ source, target }: Link): number {
    const skipped = rowOf(target) - rowOf(source) - 1;
    return skipped && Math.sign(at(source).x + at(target).x + nodeWidth || skipped);
  }
  const laneOf = laneKeeper(rows);
  return [...links.values()].flatMap((outgoing) =>
    outgoing
      .toSorted((one, other) => sideOf(one) - sideOf(other) || at(one.target).x - at(other.target).x)
      .map((link, index) => {
        const { source, outcome, target } = link;
        const start = { x: at(source).x + (nodeWidth * (index + 0.5)) / outgoing.length, y: at(source).y + nodeHeight };
        const end = { x: at(target).x + nodeWidth / 2, y: at(target).y };
        const side = sideOf(link);
        const free = side && laneOf(side, target, rowOf(source), rowOf(target));
        // A lane that only just misses its target would end in a kink.
        const lane = Math.abs(free - end.x) < lanePitch ? end.x : free;
        const corners = side
          ? [
              { x: start.x, y: start.y + 34 },
              { x: lane, y: start.y + 34 },
              { x: lane, y: end.y - 18 },
              { x: end.x, y: end.y - 18 },
            ]
          : [
              { x: start.x, y: start.y + 46 },
              { x: end.x, y: start.y + 46 },
            ];
        return { source, outcome, target, points: [start, ...corners, end] };
      }),
  );
}

/** Hands out the x of the lanes beside the rows. Links to one target share a lane; others do only when they run out. */
function laneKeeper(rows: string[][]) {
  const taken = new Map<number, string>();
  return (side: number, target: string, from: number, to: number): number => {
    const [first, last] = to > from ? [from + 1, to - 1] : [to, from];
    const passed = rows.slice(first, last + 1);
    const edge = (Math.max(...passed.map((ids) => ids.length)) * columnPitch) / 2 + 8;
    const cells = (lane: number) => passed.map((_, row) => side * ((first + row + 1) * mostLanes + lane));
    let lane = 0;
    while (lane < mostLanes - 1 && cells(lane).some((cell) => (taken.get(cell) ?? target) !== target)) lane++;
    for (const cell of cells(lane)) taken.set(cell, target);
    return side * (edge + lane * lanePitch);
  };
}
