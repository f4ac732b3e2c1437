import { Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { Badge } from "@/components/Badge";
import { Notice } from "@/components/Notice";
import { Reasons } from "@/components/Reasons";

interface Props {
  server: Schema<"Server">;
}

/** Why tasks do not get an enabled server, in a list. */
export function ReadinessNote({ server: { enabled, readiness } }: Props) {
  if (!enabled || !readiness) return null;
  const { environment, reasons, instead } = readiness;
  return (
    <>
      {reasons.length > 0 && <Badge tone="warn">Not ready in {environment}</Badge>}
      {instead && <Badge>Replaced in {environment}</Badge>}
      {reasons.length > 0 && (
        <Text size="xs" c="dimmed" w="100%" style={{ overflowWrap: "anywhere" }}>
          {reasons.map(({ message }) => message).join(" ")}
        </Text>
      )}
    </>
  );
}

/** The same on its page, with the remedies. `except` are the reasons that the page tells of elsewhere. */
export function ReadinessNotices({ server, except }: Props & { except: Schema<"ReasonCode">[] }) {
  const { project = "", name, readiness } = server;
  if (!server.enabled || !readiness) return null;
  const { environment, instead, overlaid = server } = readiness;
  const reasons = readiness.reasons.filter(({ code }) => !except.includes(code));
  return (
    <>
      {instead && (
        <Notice title={`In ${environment}, ${name} stands for the ${instead.scope} server ${instead.name}`}>
          A task that asks for that name gets the other server.
        </Notice>
      )}
      {reasons.length > 0 && (
        <Reasons reasons={reasons} context={{ project, environment, ref: name, server: overlaid }} />
      )}
    </>
  );
}
