import { IconArrowRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Schema } from "@/api/types";
import { classLooks, type Tone } from "@/components/Badge";
import { PageLink } from "@/components/PageLink";
import { scopeLabels } from "@/lib/labels";
import { paths } from "@/lib/paths";
import classes from "./ResolutionPicture.module.css";
import { type RefView, targetKey } from "./refQueries";

interface Props {
  context: RefView;
  entry?: Schema<"LedgerEntry">;
  binding?: Schema<"Binding">;
}

/** The candidates in order of precedence, the binding and overlay that act on them, and the winner. */
export function ResolutionPicture({ context, entry, binding }: Props) {
  const server = entry?.server;
  const optedOut = entry?.reasons.some(({ code }) => code === "opted_out");
  const target = server?.via === "binding" ? server : binding?.target;
  return (
    <div className={classes.picture}>
      <div className={classes.column}>
        {Object.entries(scopeLabels).map(([scope, label]) => {
          const candidates = entry?.candidates.filter((candidate) => candidate.scope === scope) ?? [];
          return (
            <Box
              key={scope}
              inline
              label={label}
              tone={candidates.some(({ winner }) => winner) ? "good" : "neutral"}
              empty="none"
            >
              {candidates.length > 0 &&
                candidates.map((candidate) => (
                  <div key={targetKey(candidate)}>
                    {candidate.package && `${candidate.package} / `}
                    {candidate.name}
                    {!candidate.enabled && " (disabled)"}
                  </div>
                ))}
            </Box>
          );
        })}
      </div>
      <IconArrowRight size={16} aria-hidden />
      <div className={classes.column}>
        <Box
          label="Binding"
          tone={optedOut ? "warn" : target ? "info" : "neutral"}
          empty="none: the first enabled one wins"
        >
          {optedOut ? "opts the project out" : target && `chooses ${target.scope} ${target.name}`}
        </Box>
        <Box label="Overlay" tone={server?.overlaid ? "info" : "neutral"} empty="none">
          {server?.overlaid && `replaces ${server.overlaid.join(", ")}`}
        </Box>
      </div>
      <IconArrowRight size={16} aria-hidden />
      <Box label="Winner" tone={entry && server ? classLooks[entry.class].tone : "neutral"} empty="no server">
        {server && (
          <>
            <PageLink to={paths.server({ ...context, ...server }, server.name)} c="inherit" fw={600}>
              <u>{server.name}</u>
            </PageLink>
            <div>
              {server.scope}, by {server.via}
            </div>
          </>
        )}
      </Box>
    </div>
  );
}

function Box({
  label,
  tone,
  empty,
  inline,
  children,
}: {
  label: string;
  tone: Tone;
  empty: string;
  inline?: boolean;
  children: ReactNode;
}) {
  return (
    <div className={classes.box} data-tone={tone} data-empty={!children || undefined} data-inline={inline}>
      <div className={classes.label}>{label}</div>
      <div>{children || empty}</div>
    </div>
  );
}
