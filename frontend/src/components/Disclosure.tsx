import { Stack } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import classes from "./Disclosure.module.css";

/** Detail that stays out of the way, and out of the page, until it is asked for. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [opened, setOpened] = useState(false);
  return (
    <details className={classes.details} onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary>
        <IconChevronRight size={14} aria-hidden />
        {summary}
      </summary>
      {opened && <Stack mt="sm">{children}</Stack>}
    </details>
  );
}
