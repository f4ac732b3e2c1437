import { Text } from "@mantine/core";
import { type Permission, whoCan } from "@/lib/permissions";

/** Stands in for a remedy that the user cannot apply. The children complete "Ask someone to …". */
export function WhoCan({ permission, children }: { permission: Permission; children: string }) {
  return (
    <Text size="xs" fw={500} maw="16rem">
      Ask {whoCan[permission]} to {children}.
    </Text>
  );
}
