import { Anchor, Box, Breadcrumbs, Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link, NavLink } from "react-router";
import classes from "./PageHeader.module.css";

interface PageLink {
  label: string;
  to: string;
}

interface Props {
  title: string;
  description?: ReactNode;
  /** The pages above this one. */
  crumbs?: PageLink[];
  badges?: ReactNode;
  actions?: ReactNode;
  /** Links to the page's sub-routes. */
  tabs?: PageLink[];
}

export function PageHeader({ title, description, crumbs, badges, actions, tabs }: Props) {
  useDocumentTitle(`${title} · Loadout`);
  return (
    <Box mb="lg">
      {crumbs && (
        <Breadcrumbs mb={8} fz="sm" separatorMargin={8}>
          {crumbs.map(({ label, to }) => (
            <Anchor key={to + label} component={Link} to={to} c="dimmed">
              {label}
            </Anchor>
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
            <NavLink key={to} to={to} end className={classes.tab}>
              {label}
            </NavLink>
          ))}
        </nav>
      )}
    </Box>
  );
}
