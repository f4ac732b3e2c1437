import { IconAlertCircle, IconAlertTriangle, IconCircleCheck, IconInfoCircle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import classes from "./Notice.module.css";

const icons = {
  neutral: IconInfoCircle,
  info: IconInfoCircle,
  good: IconCircleCheck,
  warn: IconAlertTriangle,
  bad: IconAlertCircle,
};

interface Props {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  /** Set it for a notice that appears in answer to something, so that it is read out. */
  role?: "alert" | "status";
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, action, role, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className={classes.notice} data-tone={tone} role={role}>
      <Icon size={17} className={classes.icon} aria-hidden />
      <div className={classes.content}>
        <div className={classes.body}>
          {title && <div className={classes.title}>{title}</div>}
          {children}
        </div>
        {action && <div className={classes.action}>{action}</div>}
      </div>
    </div>
  );
}
