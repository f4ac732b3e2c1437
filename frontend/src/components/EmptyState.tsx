import { Center, Group, Stack, Text } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";

interface Props {
  icon: Icon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Glyph, title, action, children }: Props) {
  return (
    <Stack align="center" gap={4} px="md" py={48} ta="center">
      <Center w={44} h={44} mb={8} bdrs={12} bd="1px solid var(--line)" bg="var(--sunken)" c="var(--accent)">
        <Glyph size={22} stroke={1.6} aria-hidden />
      </Center>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={440} style={{ textWrap: "balance" }}>
        {children}
      </Text>
      {action && (
        <Group gap="xs" mt="sm" justify="center">
          {action}
        </Group>
      )}
    </Stack>
  );
}
