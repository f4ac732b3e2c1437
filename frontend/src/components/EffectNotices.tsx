import { Stack, Text } from "@mantine/core";
import { useEffect } from "react";
import { showing } from "@/api/review";
import type { Schema } from "@/api/types";
import { count, firstFew } from "@/lib/format";
import { Notice } from "./Notice";

const placeName = ({ project, environment }: Schema<"Place">) => `${project}/${environment}`;

/** What a save would do beyond itself, in the API's own words. */
export function EffectNotices({ effects }: { effects: Schema<"Effects"> }) {
  const { sends, refusals, refusedEnvironments, holdovers, unchecked } = effects;
  useEffect(() => showing(effects), [effects]);
  return (
    <Stack gap="xs" role="status" style={{ overflowWrap: "anywhere" }}>
      {sends.length > 0 && (
        <Notice tone="warn" title="A secret goes somewhere new">
          {sends.map(({ message }) => (
            <div key={message}>{message}</div>
          ))}
        </Notice>
      )}
      {refusals.length > 0 && (
        <Notice tone="bad" title={`Launches will be refused in ${count(refusedEnvironments, "environment")}`}>
          <Stack gap="xs">
            {refusals.map(({ message, reasons, environments }) => {
              const why = [message, ...reasons.map((reason) => reason.message)].join(" ");
              return (
                <div key={why}>
                  {why}
                  <Text inherit c="dimmed">
                    In {firstFew(environments.map(placeName), 20)}
                  </Text>
                </div>
              );
            })}
          </Stack>
        </Notice>
      )}
      {holdovers.length > 0 && (
        <Notice title="Running tasks keep what they have">
          {holdovers.map(({ message }) => (
            <div key={message}>{message}</div>
          ))}
          {holdovers.some(({ mayRevoke }) => mayRevoke) && "You can revoke them next."}
        </Notice>
      )}
      {unchecked && <Notice>{unchecked}</Notice>}
    </Stack>
  );
}
