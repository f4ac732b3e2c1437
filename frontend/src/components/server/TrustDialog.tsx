import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { serversIn } from "@/api/servers";
import type { Schema } from "@/api/types";
import { ChangeDiff } from "@/components/ChangeDiff";
import { Dialog } from "@/components/Dialog";
import { Mono } from "@/components/Mono";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Panel, Section } from "@/components/Section";
import { Time } from "@/components/Time";
import { shortDigest } from "@/lib/format";
import { DefinitionFacts } from "./DefinitionFacts";
import { FieldWarning } from "./FieldWarning";

interface Props {
  server: Schema<"Server">;
  /** Runs in place of `onClose` once it is trusted. */
  onTrusted?: () => void;
  onClose: () => void;
}

export function TrustDialog({ server: current, onClose, onTrusted = onClose }: Props) {
  // What is approved must be what was read, so a refresh never swaps the definition unasked.
  const [server, setServer] = useState(current);
  const trust = useMutation({
    mutationFn: (enable: boolean) => serversIn(server).trust(server.name, { digest: server.digest, enable }),
    onSuccess: () => onTrusted(),
  });
  const outdated = current.digest !== server.digest;
  function reviewAgain() {
    setServer(current);
    trust.reset();
  }
  const offerEnable = !server.enabled && server.scope !== "package";
  const again = (
    <Button size="xs" variant="default" onClick={reviewAgain}>
      Review the new definition
    </Button>
  );
  const note = outdated ? (
    <Notice tone="warn" role="alert" action={again}>
      Someone changed the definition while you were reviewing it.
    </Notice>
  ) : (
    <ProblemNotice error={trust.error} />
  );
  const buttons = (
    <>
      <Button variant="default" onClick={onClose} data-autofocus>
        Cancel
      </Button>
      <Button
        variant={offerEnable ? "default" : "filled"}
        disabled={outdated}
        loading={trust.isPending && !trust.variables}
        onClick={() => trust.mutate(false)}
      >
        Trust
      </Button>
      {offerEnable && (
        <Button disabled={outdated} loading={trust.isPending && trust.variables} onClick={() => trust.mutate(true)}>
          Trust and enable
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={`Review ${server.name}`} size={660} onClose={onClose} note={note} buttons={buttons}>
      {server.trust && server.unreviewed && (
        <Section
          plain
          title="Changed since the last review"
          description={
            <>
              {server.trust.by} trusted it <Time value={server.trust.at} />.
            </>
          }
        >
          <ChangeDiff changes={server.unreviewed} />
        </Section>
      )}
      <Panel p="md">
        <DefinitionFacts definition={server} more={{ Digest: <Mono>{shortDigest(server.digest)}</Mono> }} />
      </Panel>
      <FieldWarning>{server.warnings.map(({ message }) => message).join(" ")}</FieldWarning>
      <Text size="sm">{server.trustMeans} Any change to this definition ends the trust.</Text>
    </Dialog>
  );
}
