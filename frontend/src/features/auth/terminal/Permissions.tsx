import { List, Text } from "@mantine/core";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Section } from "@/components/Section";
import { count } from "@/lib/format";
import { permissionMeanings } from "@/lib/permissionMeanings";

/** What approving gives the terminal, and for how long. */
export function Permissions({ request }: { request: Schema<"LoginRequest"> }) {
  const { kind, loginDays, confirmationMinutes, adds } = request;
  const { hasGrants } = useMe();
  return (
    <>
      {kind === "login" && (
        <Section plain title={`For ${count(loginDays, "day")}`}>
          <Text size="sm">
            It can view and launch wherever you can, and look after your own tasks and values. So can any agent that
            runs there. {!hasGrants && "You have no grants yet, so it sees nothing until an admin gives you one."}
          </Text>
        </Section>
      )}
      <Section plain title={`For ${count(confirmationMinutes, "minute")}`}>
        <Text size="sm">It can do all that you can, wherever you can. That includes:</Text>
        <List size="sm" mt={4}>
          {adds.map((permission) => (
            <List.Item key={permission}>{permissionMeanings[permission]}</List.Item>
          ))}
          <List.Item>Send your own values somewhere new</List.Item>
          <List.Item>Create API tokens, which last longer</List.Item>
        </List>
      </Section>
    </>
  );
}
