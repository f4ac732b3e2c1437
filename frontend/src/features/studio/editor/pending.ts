import type { Schema } from "@/api/types";
import type { Edit } from "./check";

type Manifest = Schema<"Manifest">;

/** Shows the edits that the API has yet to answer, so that a quick second edit builds on the first. */
export function withPending(manifest: Manifest, edits: Edit[]): Manifest {
  return edits.reduce(withEdit, manifest);
}

function withEdit(manifest: Manifest, edit: Edit): Manifest {
  const { op, ref = "" } = edit;
  if (op === "addRequirement" || op === "removeMcp") {
    const others = manifest.requirements.filter((other) => other !== ref);
    return { ...manifest, requirements: op === "addRequirement" ? [...others, ref] : others };
  }
  return { ...manifest, flows: manifest.flows.map((flow) => (flow.id === edit.flow ? editedFlow(flow, edit) : flow)) };
}

function editedFlow(flow: Schema<"Flow">, { op, node: id, refs, type, enabled, transitions }: Edit): Schema<"Flow"> {
  if (op === "setFlowRefs") return { ...flow, ...refs };
  if (op !== "setNode") return flow;
  const edited = (node: Schema<"Node">) => ({
    ...node,
    ...refs,
    type: type || node.type,
    enabled: enabled ?? node.enabled,
    transitions: transitions ?? node.transitions,
  });
  return { ...flow, nodes: flow.nodes.map((node) => (node.id === id ? edited(node) : node)) };
}
