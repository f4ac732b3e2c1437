import { Box, Breadcrumbs, Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { NavLink } from "react-router";
import classes from "./PageHeader.module.css";

import { IfMayOpen, PageLink } from "./PageLink";

interface Destination {
  label: string;
  to: string;
}

interface Props {
  title: string;
  description?: ReactNode;
  /** The pages above this one. */
  crumbs?: Destination[];
  badges?: ReactNode;
  actions?: ReactNode;
  /** Links to the page's sub-routes. */
  tabs?: Destination[];
}

export function PageHeader({ title, description, crumbs, badges, actions, tabs }: Props) {
  useDocumentTitle(`${title} · Loadout`);
  return (
    <Box mb="lg">
      {crumbs && (
        <Breadcrumbs mb={8} fz="sm" separatorMargin={8}>
          {crumbs.map(({ label, to }) => (
            <PageLink key={to + label} to={to} c="dimmed">
              {label}
            </PageLink>
          ))}
        </Breadcrumbs>
      )}
      <Group justify="space-between" align="flex-start">
        <Box flex="1 1 18rem" miw={0}>
          <Group gap="xs" mih={36}>
            <Title order={1} miw={0}>
              {title}
            </Title>
            {badges}
          </Group>
          {description && (
            <Text c="dimmed" maw={860}>
              {description}
            </Text>
          )}
        </Box>
        <Group gap="xs">{actions}</Group>
      </Group>
      {tabs && (
        <nav aria-label="Sections" className={classes.tabs}>
          {tabs.map(({ label, to }) => (
            <IfMayOpen key={to} to={to}>
              <NavLink to={to} end className={classes.tab}>
                {label}
              </NavLink>
            </IfMayOpen>
          ))}
        </nav>
      )}
    </Box>
  );
}
