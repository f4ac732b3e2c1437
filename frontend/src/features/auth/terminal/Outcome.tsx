import { Anchor, Stack } from "@mantine/core";
import { Link } from "react-router";
import type { Schema } from "@/api/types";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { paths } from "@/lib/paths";
import { AuthCard } from "../AuthCard";

interface Props {
  request: Schema<"LoginRequest">;
  status: Exclude<Schema<"LoginStatus">, "pending">;
}

/** What became of a request that can no longer be answered. */
export function Outcome({ request: { kind, host, code }, status }: Props) {
  const revoke = (
    <Anchor component={Link} to={paths.tokens} underline="always">
      revoke its login
    </Anchor>
  );
  const isLogin = kind === "login";
  const { title, tone, message } = {
    approved: {
      title: "Approved",
      tone: "info" as const,
      message: "The terminal has yet to collect this. If it has stopped waiting, run the command again.",
    },
    claimed: {
      title: isLogin ? "The terminal is logged in" : "The terminal is confirmed",
      tone: "good" as const,
      message: <>You can close this tab. If this was a mistake, {revoke}.</>,
    },
    refused: {
      title: "Refused",
      tone: "neutral" as const,
      message: isLogin ? (
        "The terminal got nothing."
      ) : (
        <>The terminal cannot manage, but is still logged in. If you do not know what asked, {revoke}.</>
      ),
    },
    expired: {
      title: "This request has expired",
      tone: "neutral" as const,
      message: "It can no longer be answered. Run the command again for a new link.",
    },
  }[status];
  const lead = (
    <>
      Request <Mono>{code}</Mono>, from <Mono>{host}</Mono>
    </>
  );
  return (
    <AuthCard title={title} lead={lead}>
      <Stack>
        <Notice tone={tone} role="status">
          {message}
        </Notice>
        <Anchor component={Link} to="/" size="sm">
          Go to the dashboard
        </Anchor>
      </Stack>
    </AuthCard>
  );
}
