import { Group, Text } from "@mantine/core";
import logo from "@/theme/logo.svg";

export function Logo({ size = 24 }: { size?: number }) {
  return (
    <Group gap={size / 2.7} wrap="nowrap">
      <img src={logo} alt="" width={size} height={size} />
      <Text span fw={650} fz={size / 1.5} lts="-0.02em" c="var(--mantine-color-text)">
        Loadout
      </Text>
    </Group>
  );
}
