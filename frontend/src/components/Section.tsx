import { Box, type BoxProps, Group, Text, Title } from "@mantine/core";
import { type ReactNode, type Ref, useId } from "react";

/** A bordered surface. */
export function Panel(props: BoxProps & { children: ReactNode; ref?: Ref<HTMLDivElement> }) {
  return <Box bd="1px solid var(--line)" bdrs={10} bg="var(--surface)" {...props} />;
}

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** Leaves out the border, for use in a dialog or around a table. */
  plain?: boolean;
  children?: ReactNode;
}

/** A titled part of a page. */
export function Section({ title, description, actions, plain, children }: Props) {
  const id = useId();
  const section = (
    <section aria-labelledby={id}>
      <Group justify="space-between" align={description ? "flex-start" : "center"} gap="xs" mb={children ? "sm" : 0}>
        <Box flex="1 1 14rem" miw={0}>
          <Title order={2} id={id}>
            {title}
          </Title>
          {description && (
            <Text size="sm" c="dimmed" mt={2}>
              {description}
            </Text>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </section>
  );
  return plain ? section : <Panel p="lg">{section}</Panel>;
}
