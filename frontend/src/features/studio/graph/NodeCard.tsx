import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { memo } from "react";
import type { Schema } from "@/api/types";
import { classLooks, Dot } from "@/components/Badge";
import { count } from "@/lib/format";
import type { EntryOf } from "../editor/readiness";
import classes from "./Canvas.module.css";
import { asideWidth, type Place } from "./layout";

type Asides = Pick<Place, "loop" | "jumps">;

export type CardNode = Node<{ node: Schema<"Node">; entryOf: EntryOf } & Asides, "card">;

const maxChips = 2;

export const NodeCard = memo(function NodeCard({
  data: { node, entryOf, ...asides },
  isConnectable,
}: NodeProps<CardNode>) {
  const { id, type, enabled, required = [], additional = [] } = node;
  const refs = [...required, ...additional];
  function lookOf(ref: string) {
    const entry = entryOf(ref);
    return entry && classLooks[entry.class];
  }
  return (
    <div className={classes.card} data-disabled={!enabled || undefined}>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} />
      <div className={classes.title} title={id}>
        {id}
      </div>
      <div className={classes.type}>{[type, !enabled && "disabled"].filter(Boolean).join(" · ") || "No type"}</div>
      <div className={classes.chips}>
        {refs.slice(0, maxChips).map((ref) => (
          <span
            key={ref}
            className={classes.chip}
            data-required={required.includes(ref) || undefined}
            title={lookOf(ref)?.label}
          >
            {enabled && <Dot tone={lookOf(ref)?.tone ?? "neutral"} />}
            <span>{ref}</span>
          </span>
        ))}
        {refs.length > maxChips && `+${refs.length - maxChips}`}
        {refs.length === 0 && "No MCPs of its own"}
      </div>
      <Aside {...asides} />
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable} />
    </div>
  );
});

/** The transitions that have no line: those back to the node itself, and those that would be too long. */
function Aside({ loop, jumps }: Asides) {
  const named = jumps.map(({ outcomes, target }) => `${outcomes} → ${target}`);
  return (
    <div className={classes.aside} style={{ width: asideWidth }}>
      {loop && (
        <div title={`Repeats on ${loop.outcomes}`}>
          <svg role="img" aria-label="Repeats on" width={24} height={30}>
            <path d="M 0 4 H 11 a 10 10 0 0 1 0 20 H 1 m 6 -4.5 l -6 4.5 l 6 4.5" />
          </svg>
          <span>{loop.outcomes}</span>
        </div>
      )}
      {jumps.length > 0 && (
        <div title={named.join("\n")}>
          <svg aria-hidden width={12} height={30}>
            <path d="M 0 15 H 11" />
          </svg>
          <span>{jumps.length > 1 ? count(jumps.length, "more transition") : named[0]}</span>
        </div>
      )}
    </div>
  );
}
