import { expect, test } from "vitest";
import { layOut, nodeHeight, nodeWidth, type Point } from "./layout";

const flow = (transitions: Record<string, Record<string, string>>) =>
  Object.entries(transitions).map(([id, transitions]) => ({ id, transitions }));

/** A flow whose links are scattered by a seeded generator. */
function tangle(size: number, seed: number) {
  let state = seed;
  const next = (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  return Array.from({ length: size }, (_, index) => ({
    id: `n${index}`,
    transitions: Object.fromEntries(Array.from({ length: next(4) }, (_, outcome) => [`o${outcome}`, `n${next(size)}`])),
  }));
}

function crosses(from: Point, to: Point, node: Point): boolean {
  const overlaps = (one: number, other: number, start: number, size: number) =>
    Math.max(one, other) > start && Math.min(one, other) < start + size;
  return overlaps(from.x, to.x, node.x, nodeWidth) && overlaps(from.y, to.y, node.y, nodeHeight);
}

test("a node sits below all that leads to it, and a loop does not move the start", () => {
  const { positions } = layOut(
    flow({ plan: { ok: "code", skip: "report" }, report: {}, code: { ok: "report", redo: "plan" } }),
  );
  const fromTop = [...positions].sort(([, one], [, other]) => one.y - other.y).map(([id]) => id);
  expect(fromTop).toEqual(["plan", "code", "report"]);
});

test("a transition to something that is not a node is not drawn", () => {
  expect(layOut(flow({ only: { ok: "done", again: "only" } })).routes.map(({ outcome }) => outcome)).toEqual(["again"]);
});

test.each([1, 2, 7, 40, 500])("%i tangled nodes each get their own place, and no line passes behind one", (size) => {
  const steps = tangle(size, size);
  const { positions, routes } = layOut(steps);
  const places = [...positions.values()];
  expect(new Set(places.map(({ x, y }) => `${x},${y}`)).size).toBe(size);
  expect(routes).toHaveLength(steps.flatMap(({ transitions }) => Object.keys(transitions)).length);
  const hidden = routes.filter(({ points }) =>
    points.slice(1).some((to, index) => places.some((node) => crosses(points[index] as Point, to, node))),
  );
  expect(hidden).toEqual([]);
});
