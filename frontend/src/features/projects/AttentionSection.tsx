import { Box, Button, Group, Stack, Text } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useState } from "react";
import { api } from "@/api/client";
import type { Schema } from "@/api/types";
import { Badge, type Tone } from "@/components/Badge";
import { Loaded } from "@/components/Loaded";
import { LinkButton } from "@/components/PageLink";
import { Panel, Section } from "@/components/Section";
import { connecting } from "@/lib/connecting";
import { placeLabel } from "@/lib/labels";
import { paths, withSearch } from "@/lib/paths";
import classes from "./AttentionSection.module.css";

type Item = Schema<"AttentionItem">;

/** How many items show at first, so that the projects stay in sight. */
const firstFew = 5;

function serverOrRef({ home, name, project = "", environment }: Item): string {
  if (!home) return paths.ledger(project, { environment, ref: name });
  return withSearch(paths.server(home, name), { environment: home.scope === "project" ? environment : undefined });
}

const kinds: Record<Item["kind"], { label: string; tone: Tone; action: string; to?: (item: Item) => string }> = {
  failing: { label: "Failing", tone: "bad", action: "See the failure", to: serverOrRef },
  changed_tools: { label: "Changed tools", tone: "warn", action: "Review the change", to: serverOrRef },
  trust: { label: "Trust review", tone: "warn", action: "Review and trust", to: serverOrRef },
  destination: {
    label: "Approval",
    tone: "warn",
    action: "Review the destination",
    to: ({ project = "", environment = "", name }) => paths.secrets(project, environment, { q: name }),
  },
  variable: {
    label: "Approval",
    tone: "warn",
    action: "Allow the variable",
    to: ({ project = "" }) => paths.projectSettings(project),
  },
  sign_in: { label: "Sign-in", tone: "info", action: "Connect" },
  own_value: { label: "Your value", tone: "info", action: "Go to your values", to: () => paths.connections },
};

function whereIs(item: Item): string {
  if (item.project) return placeLabel(item);
  return item.home?.package ? `${item.home.package} ${item.home.version}` : "Platform";
}

function Row({ item }: { item: Item }) {
  const { label, tone, action, to } = kinds[item.kind];
  const { name, project, environment } = item;
  return (
    <Group component="li" className={classes.item} px="md" py="xs" gap="xs">
      <Box w={120}>
        <Badge tone={tone} dot>
          {label}
        </Badge>
      </Box>
      <Box flex="1 1 16rem" miw={0} style={{ overflowWrap: "anywhere" }}>
        <Text size="sm" fw={550}>
          {name}{" "}
          <Text span size="xs" c="dimmed">
            {whereIs(item)}
          </Text>
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {item.message}
        </Text>
      </Box>
      {to ? (
        <LinkButton to={to(item)} size="xs">
          {action}
        </LinkButton>
      ) : (
        <Button size="xs" onClick={() => connecting.begin({ target: { name, project, environment } })}>
          {action}
        </Button>
      )}
    </Group>
  );
}

function Items({ items, omitted, partial }: Schema<"Attention">) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? items : items.slice(0, firstFew);
  if (items.length === 0 && !partial) {
    return (
      <Group gap={6} c="dimmed" wrap="nowrap">
        <IconCircleCheck size={18} aria-hidden />
        <Text size="sm">Nothing needs you.</Text>
      </Group>
    );
  }
  return (
    <Stack gap="xs">
      {items.length > 0 && (
        <Panel>
          <Box component="ul" m={0} p={0}>
            {shown.map((item) => (
              <Row key={JSON.stringify(item)} item={item} />
            ))}
          </Box>
        </Panel>
      )}
      {shown.length < items.length ? (
        <Button variant="subtle" size="xs" mr="auto" onClick={() => setShowsAll(true)}>
          Show {items.length - shown.length} more
        </Button>
      ) : (
        omitted > 0 && (
          <Text size="xs" c="dimmed">
            {omitted} more will be listed as these are mended.
          </Text>
        )
      )}
      {partial && (
        <Text size="xs" c="dimmed" role="status">
          Looking through more projects…
        </Text>
      )}
    </Stack>
  );
}

/** What the viewer can mend, in any project. */
export function AttentionSection({ onlyIfAny }: { onlyIfAny?: boolean }) {
  const attention = api.useQuery("get", "/attention", undefined, {
    refetchInterval: ({ state }) => (state.data?.partial ? 1000 : 30_000),
  });
  if (onlyIfAny && !attention.data?.items.length) return null;
  return (
    <Box mb="xl">
      <Section plain title="Needs you">
        <Loaded query={attention}>{(found) => <Items {...found} />}</Loaded>
      </Section>
    </Box>
  );
}
