import { Stack } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import classes from "./Disclosure.module.css";

interface Props {
  summary: string;
  /** For use in a table cell. */
  small?: boolean;
  children: ReactNode;
}

/** Detail that stays out of the way, and out of the page, until it is asked for. */
export function Disclosure({ summary, small, children }: Props) {
  const [opened, setOpened] = useState(false);
  return (
    <details className={classes.details} onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary data-small={small}>
        <IconChevronRight size={14} aria-hidden />
        {summary}
      </summary>
      {opened && <Stack mt={small ? 4 : "sm"}>{children}</Stack>}
    </details>
  );
}
