import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { PageLink } from "./PageLink";

/** The first cell of a row: a name, perhaps a link, over a line about it. */
export function NameCell({ name, to, children }: { name: string; to?: string; children?: ReactNode }) {
  return (
    <>
      {to ? (
        <PageLink to={to} fw={550} c="var(--mantine-color-text)">
          {name}
        </PageLink>
      ) : (
        <Text span inherit fw={550}>
          {name}
        </Text>
      )}
      {children && (
        <Text component="div" size="xs" c="dimmed" lineClamp={2}>
          {children}
        </Text>
      )}
    </>
  );
}
