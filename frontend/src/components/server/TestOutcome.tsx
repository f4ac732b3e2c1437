import { Group, Loader, Stack, Text } from "@mantine/core";
import type { Schema } from "@/api/types";
import { OAuthOffer, type Tested } from "@/components/connection/OAuthOffer";
import { Facts } from "@/components/Facts";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Time } from "@/components/Time";
import { count, duration } from "@/lib/format";
import { CredentialOffer } from "./CredentialOffer";
import { FieldWarning } from "./FieldWarning";

interface Props {
  test: { data?: Schema<"TestResult">; error: unknown; isPending: boolean };
  /** Shown until a test is run here. */
  last?: Schema<"TestResult">;
  /** With it, a failure that a credential or a sign-in would mend offers one. */
  tested?: Tested;
}

/** A connection test: under way, refused, failed with its remedy, or passed. */
export function TestOutcome({ test, last, tested }: Props) {
  if (test.isPending) {
    return (
      <Group role="status" gap="xs" py="xs">
        <Loader size="xs" /> Connecting and listing tools…
      </Group>
    );
  }
  if (test.error) return <ProblemNotice error={test.error} />;
  const result = test.data ?? last;
  if (!result) {
    return (
      <Text size="sm" c="dimmed">
        This definition has not been tested.
      </Text>
    );
  }
  const { serverInfo } = result;
  return (
    <Stack gap="sm">
      {result.ok ? (
        <>
          <Notice tone="good" role="status" title={`Connected in ${duration(result.latencyMs)}`} />
          <FieldWarning>{result.message}</FieldWarning>
        </>
      ) : (
        <>
          <Notice tone="bad" role="status" title={<span style={{ whiteSpace: "pre-wrap" }}>{result.message}</span>}>
            {result.remedy}
          </Notice>
          {tested && <CredentialOffer code={result.code} {...tested} />}
          {tested && <OAuthOffer code={result.code} {...tested} />}
        </>
      )}
      {result.partial && (
        <Notice>The server is untrusted, so it was tested without its references and the result was not kept.</Notice>
      )}
      <Facts
        facts={{
          Server: serverInfo && `${serverInfo.title || serverInfo.name} ${serverInfo.version}`,
          Protocol: result.protocolVersion,
          Capabilities: result.capabilities.join(", "),
          Offers: result.ok && count(result.toolCount, "tool"),
          Diagnosis: result.code,
          Tested: <Time value={result.testedAt} />,
        }}
      />
    </Stack>
  );
}
