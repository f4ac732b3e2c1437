import { Center, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Logo } from "@/components/Logo";
import { Panel } from "@/components/Section";

export function AuthCard({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  useDocumentTitle(`${title} · Loadout`);
  return (
    <Center component="main" mih="100dvh" p="md" bg="var(--canvas)">
      <Stack w={400} maw="100%" gap="xl" align="center" pb="10vh">
        <Logo size={34} />
        <Panel p="xl" w="100%">
          <Title order={1}>{title}</Title>
          <Text c="dimmed" mt={4} mb="lg">
            {lead}
          </Text>
          {children}
        </Panel>
      </Stack>
    </Center>
  );
}
