import { Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { api } from "@/api/client";
import { useMe } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Facts } from "@/components/Facts";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { AuthCard } from "../AuthCard";
import { SignOutButton } from "../SignOutButton";
import { Permissions } from "./Permissions";

interface Props {
  id: string;
  request: Schema<"LoginRequest">;
}

/** Asks whether to approve. It is no form and focuses nothing, so that a stray Enter answers nothing. */
export function Question({ id, request }: Props) {
  const { kind, host, address, sameAddress, code } = request;
  const { email } = useMe();
  const [acknowledged, setAcknowledged] = useState(false);
  const answer = api.useMutation("post", "/auth/login-requests/{id}/answer");
  const answering = (approved: boolean) => ({
    loading: answer.isPending && answer.variables.body.approved === approved,
    onClick: () => answer.mutate({ params: { path: { id } }, body: { approved } }),
  });
  return (
    <AuthCard
      width={560}
      title={kind === "login" ? "Log a terminal in as you?" : "Let a terminal manage as you?"}
      lead={
        <Text span inherit c="var(--mantine-color-text)">
          Approve only if you have just started this yourself. If an agent or another person gave you the link, refuse.
        </Text>
      }
    >
      <Stack>
        {!sameAddress && (
          <Notice tone="warn" role="alert" title="This request comes from another address than your browser">
            That is expected over SSH, or from a container. Otherwise someone may be trying to get your access.
          </Notice>
        )}
        <Facts
          facts={{
            Code: (
              <WithHint hint="Your terminal must show the same.">
                <Mono fz="xl" fw={600}>
                  {code}
                </Mono>
              </WithHint>
            ),
            As: <Mono>{email}</Mono>,
            Host: (
              <WithHint hint="The terminal chose this name, so it proves nothing.">
                <Mono>{host}</Mono>
              </WithHint>
            ),
            Address: (
              <WithHint hint={sameAddress ? "The same as this browser's." : "Not this browser's."}>
                <Mono>{address || "Unknown"}</Mono>
              </WithHint>
            ),
          }}
        />
        <Permissions request={request} />
        {!sameAddress && (
          <Checkbox
            label={`I started this myself, on the machine at ${address || "that address"}`}
            checked={acknowledged}
            onChange={(event) => setAcknowledged(event.currentTarget.checked)}
          />
        )}
        <ProblemNotice error={answer.error} />
        <Group grow gap="xs">
          <Button variant="default" {...answering(false)}>
            Refuse
          </Button>
          <Button disabled={!sameAddress && !acknowledged} {...answering(true)}>
            Approve
          </Button>
        </Group>
        {kind === "login" && <SignOutButton label="Use another account" />}
      </Stack>
    </AuthCard>
  );
}

function WithHint({ hint, children }: { hint: string; children: ReactNode }) {
  return (
    <>
      {children}
      <Text size="xs" c="dimmed">
        {hint}
      </Text>
    </>
  );
}
