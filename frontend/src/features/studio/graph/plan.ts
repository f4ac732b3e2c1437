/** Decides which of a flow's transitions are drawn as lines. */

export interface Step {
  id: string;
  transitions: Record<string, string>;
}

/** All the transitions from one node to another. */
export interface Link {
  source: string;
  target: string;
  outcomes: string;
}

// dagre's time grows with the rows that lines pass: 200 nodes that can each skip to the end would take it seconds.
const maxLines = 750;
const maxRowsPassed = 200;

/** The shortest links become lines. Those past the limits become jumps, and one to its own node is a loop. */
export function planOf(steps: Step[]) {
  const ids = new Set(steps.map(({ id }) => id));
  const outgoing = new Map(steps.map((step) => [step.id, linksOf(step, ids)]));
  const rows = rowsOf(outgoing);
  const rowOf = (id: string) => rows.get(id) ?? 0;
  const passed = ({ source, target }: Link) => Math.abs(rowOf(target) - rowOf(source)) - 1;
  const links = [...outgoing.values()].flat();
  const loops = links.filter(({ source, target }) => source === target);
  const others = links.filter(({ source, target }) => source !== target);

  const drawn = new Set<Link>();
  let room = maxRowsPassed;
  for (const link of others.toSorted((one, other) => passed(one) - passed(other)).slice(0, maxLines)) {
    room -= passed(link);
    if (room >= 0) drawn.add(link);
  }
  const isJump = (link: Link) => link.source !== link.target && !drawn.has(link);
  return {
    rowOf,
    lines: others.filter((link) => drawn.has(link)),
    loops: new Map(loops.map((link) => [link.source, link])),
    jumps: new Map(steps.map(({ id }) => [id, outgoing.get(id)?.filter(isJump) ?? []])),
  };
}

function linksOf({ id, transitions }: Step, ids: Set<string>): Link[] {
  const byTarget = new Map<string, string>();
  for (const [outcome, target] of Object.entries(transitions)) {
    // A transition may name something that is not a node, such as the orchestrator's own "done".
    if (ids.has(target)) byTarget.set(target, byTarget.has(target) ? `${byTarget.get(target)}, ${outcome}` : outcome);
  }
  return [...byTarget].map(([target, outcomes]) => ({ source: id, target, outcomes }));
}

/** Puts each node below everything that leads to it, apart from the links that close a loop. */
function rowsOf(outgoing: Map<string, Link[]>): Map<string, number> {
  const seen = new Set<string>();
  const finished: string[] = [];
  function visit(id: string) {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { target } of outgoing.get(id) ?? []) visit(target);
    finished.push(id);
  }
  for (const id of outgoing.keys()) visit(id);

  const rows = new Map<string, number>();
  const settled = new Set<string>();
  for (const id of finished.toReversed()) {
    settled.add(id);
    for (const { target } of outgoing.get(id) ?? []) {
      if (!settled.has(target)) rows.set(target, Math.max(rows.get(target) ?? 0, (rows.get(id) ?? 0) + 1));
    }
  }
  return rows;
}
