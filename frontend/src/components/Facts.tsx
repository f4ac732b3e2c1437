import { Fragment, type ReactNode } from "react";
import classes from "./Facts.module.css";

/** Labelled values. Those that are empty are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <div className={classes.frame}>
      <dl className={classes.facts}>
        {Object.entries(facts)
          .filter(([, value]) => value || value === 0)
          .map(([label, value]) => (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
    </div>
  );
}
