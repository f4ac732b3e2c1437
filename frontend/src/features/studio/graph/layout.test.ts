import { expect, test } from "vitest";
import { layOut, nodeHeight, nodeWidth, type Point } from "./layout";

const flow = (transitions: Record<string, Record<string, string>>) =>
  Object.entries(transitions).map(([id, transitions]) => ({ id, transitions }));

/** A flow whose links are scattered by a seeded generator. */
function tangle(size: number, maxLinks: number) {
  let state = size;
  const next = (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  return Array.from({ length: size }, (_, index) => ({
    id: `n${index}`,
    transitions: Object.fromEntries(
      Array.from({ length: next(maxLinks + 1) }, (_, outcome) => [`o${outcome}`, `n${next(size)}`]),
    ),
  }));
}

function crosses(from: Point, to: Point, node: Point): boolean {
  const overlaps = (one: number, other: number, start: number, size: number) =>
    Math.max(one, other) > start && Math.min(one, other) < start + size;
  return overlaps(from.x, to.x, node.x, nodeWidth) && overlaps(from.y, to.y, node.y, nodeHeight);
}

test("a node sits below all that leads to it, and a loop does not move the start", () => {
  const { places } = layOut(
    flow({ plan: { ok: "code", skip: "report" }, report: {}, code: { ok: "report", redo: "plan" } }),
  );
  const fromTop = [...places].sort(([, one], [, other]) => one.y - other.y).map(([id]) => id);
  expect(fromTop).toEqual(["plan", "code", "report"]);
});

test("transitions to one node share a line, and one to something that is not a node has none", () => {
  const { places, routes } = layOut([
    { id: "__proto__", transitions: { ok: "constructor", skip: "constructor", stop: "done", again: "__proto__" } },
    { id: "constructor", transitions: {} },
  ]);
  expect(routes.map(({ outcomes }) => outcomes)).toEqual(["ok, skip"]);
  expect(places.get("__proto__")?.loop?.outcomes).toBe("again");
});

test.each([
  [1, 3],
  [2, 3],
  [7, 6],
  [40, 3],
  [40, 0],
  [60, 40],
  [500, 3],
  [500, 20],
])("%i nodes with up to %i links: none is lost, none overlaps, and no line passes behind one", (size, maxLinks) => {
  const steps = tangle(size, maxLinks);
  const { places, routes } = layOut(steps);
  const nodes = [...places.values()];
  const overlap = (one: Point, other: Point) => crosses(one, { x: one.x + nodeWidth, y: one.y + nodeHeight }, other);
  expect(nodes.filter((one) => nodes.some((other) => other !== one && overlap(one, other)))).toEqual([]);
  const shown = [...routes, ...nodes.flatMap(({ loop, jumps }) => (loop ? [loop, ...jumps] : jumps))];
  expect(shown.flatMap(({ outcomes }) => outcomes.split(", "))).toHaveLength(
    steps.flatMap(({ transitions }) => Object.keys(transitions)).length,
  );
  const hidden = routes.filter(({ points }) =>
    points.slice(1).some((to, index) => nodes.some((node) => crosses(points[index] as Point, to, node))),
  );
  expect(hidden).toEqual([]);
});
