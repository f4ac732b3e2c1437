import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import type { Edit } from "../editor/check";

/** The edit that gives a node one more transition. The API replaces them all, so it cannot tell a slip from a change. */
export function addTransition(flow: Schema<"Flow">, source: string, outcome: string, target: string): Edit {
  const transitions = flow.nodes.find(({ id }) => id === source)?.transitions ?? {};
  if (Object.hasOwn(transitions, outcome)) {
    throw fieldError("transitions", `${source} already goes to ${transitions[outcome]} on ${outcome}`);
  }
  return { op: "setNode", flow: flow.id, node: source, transitions: { ...transitions, [outcome]: target } };
}

/** The outcomes that the flow uses and the node does not, the usual ones first. */
export function freeOutcomes(flow: Schema<"Flow">, source: string | undefined): string[] {
  const own = flow.nodes.find(({ id }) => id === source)?.transitions ?? {};
  const used = flow.nodes.flatMap(({ transitions }) => Object.keys(transitions));
  return [...new Set(["success", "failure", ...used])].filter((outcome) => !Object.hasOwn(own, outcome));
}
