import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { memo } from "react";
import type { Schema } from "@/api/types";
import { Dot } from "@/components/Badge";
import type { Readiness } from "../editor/readiness";
import classes from "./Canvas.module.css";

export type CardNode = Node<{ node: Schema<"Node">; readinessOf: (ref: string) => Readiness | undefined }, "card">;

const mostChips = 2;

export const NodeCard = memo(function NodeCard({ data: { node, readinessOf }, isConnectable }: NodeProps<CardNode>) {
  const { id, type, enabled, required = [], additional = [] } = node;
  const refs = [...required, ...additional];
  return (
    <div className={classes.card} data-disabled={!enabled || undefined}>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} />
      <div className={classes.title}>{id}</div>
      <div className={classes.type}>{[type, !enabled && "disabled"].filter(Boolean).join(" · ") || "No type"}</div>
      <div className={classes.chips}>
        {refs.slice(0, mostChips).map((ref) => (
          <span
            key={ref}
            className={classes.chip}
            data-required={required.includes(ref) || undefined}
            title={readinessOf(ref)?.label}
          >
            {enabled && <Dot tone={readinessOf(ref)?.tone ?? "neutral"} />}
            <span>{ref}</span>
          </span>
        ))}
        {refs.length > mostChips && `+${refs.length - mostChips}`}
        {refs.length === 0 && "No MCPs of its own"}
      </div>
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable} />
    </div>
  );
});
