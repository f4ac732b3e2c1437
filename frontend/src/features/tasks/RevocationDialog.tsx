import { Button, Checkbox, Group, Input, SegmentedControl, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { bodyOf, client } from "@/api/client";
import type { Schema } from "@/api/types";
import { Dialog } from "@/components/Dialog";
import { Loading } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { type Place, PlaceFields } from "@/components/PlaceFields";
import { ProblemNotice } from "@/components/ProblemNotice";
import { UserInput } from "@/components/UserInput";
import { count } from "@/lib/format";
import { RevokedTasks } from "./RevokedTasks";

const kinds = [
  { value: "server", label: "Server" },
  { value: "secret", label: "Secret" },
  { value: "user", label: "User" },
] as const;

type Kind = (typeof kinds)[number]["value"];

function revoke(body: Schema<"Revocation">, dryRun?: boolean, signal?: AbortSignal) {
  return bodyOf(client.POST("/task-revocations", { params: { query: { dryRun } }, body, signal }));
}

interface Props {
  initial: Schema<"Revocation">;
  onRevoked?: () => void;
  onClose: () => void;
}

export function RevocationDialog({ initial, onRevoked, onClose }: Props) {
  const { server = "", secret = "", user = "" } = initial;
  const [names, setNames] = useState({ server, secret, user });
  const [kind, setKind] = useState<Kind>(secret ? "secret" : user ? "user" : "server");
  const [place, setPlace] = useState<Place>({ project: initial.project, environment: initial.environment });
  const [staleOnly, setStaleOnly] = useState(!!initial.staleOnly);
  const name = names[kind].trim();
  // A personal value is in only its owner's tasks, though others' may have a secret of its name.
  const owner = kind === "secret" && secret && user ? user : undefined;
  const choice = { ...place, user: owner, [kind]: name, staleOnly: kind === "secret" && staleOnly };
  const [settled] = useDebouncedValue(JSON.stringify(choice), 300);
  const revocation = useMutation({ mutationFn: (sent: typeof choice) => revoke(sent), onSuccess: onRevoked });
  // A try whose reply was lost may have left no task to preview, and its retry must still be possible.
  const isTried = JSON.stringify(revocation.variables) === JSON.stringify(choice);
  // What is on screen must be the preview of exactly what the button would send.
  const preview = useQuery({
    queryKey: ["revocation-preview", choice],
    queryFn: ({ signal }) => revoke(choice, true, signal),
    enabled: !!name && settled === JSON.stringify(choice) && !isTried,
    gcTime: 0,
    // The list can be very long: it is neither fetched again nor compared with the last.
    refetchOnWindowFocus: false,
    structuralSharing: false,
  });
  const setName = (typed: string) => setNames({ ...names, [kind]: typed });

  if (revocation.data) {
    const done = (
      <Button onClick={onClose} autoFocus>
        Done
      </Button>
    );
    return (
      <Dialog title="Revoke tasks" size={680} onClose={onClose} buttons={done}>
        <Notice tone="good" role="status" title={`Revoked ${count(revocation.data.total, "task")}`} />
        <RevokedTasks revoked={revocation.data} />
      </Dialog>
    );
  }
  const found = preview.data?.total;
  const note = <ProblemNotice error={revocation.error ?? preview.error} />;
  const buttons = (
    <>
      <Button variant="default" onClick={onClose}>
        Cancel
      </Button>
      <Button color="red" disabled={!found} loading={revocation.isPending} onClick={() => revocation.mutate(choice)}>
        Revoke {found ? count(found, "task") : "tasks"}
      </Button>
    </>
  );
  return (
    <Dialog title="Revoke tasks" size={680} onClose={onClose} note={note} buttons={buttons}>
      <Text size="sm" c="dimmed">
        The emergency exit: their tokens stop working and their open streams are cut within a second.
      </Text>
      <Group align="flex-start">
        <Input.Wrapper label="Every active task of a" labelElement="div">
          <SegmentedControl
            aria-label="Revoke by"
            display="flex"
            w={230}
            data={[...kinds]}
            value={kind}
            onChange={setKind}
          />
        </Input.Wrapper>
        <div style={{ flex: "1 1 12rem" }}>
          {kind === "user" ? (
            <UserInput
              label="User's email"
              description="Tasks that they launched for others are included."
              value={names.user}
              onChange={setName}
            />
          ) : (
            <TextInput
              data-autofocus
              label={kind === "server" ? "Ref or server name" : "Secret name"}
              description={owner && `Only in the tasks of ${owner}.`}
              spellCheck={false}
              value={names[kind]}
              onChange={(event) => setName(event.currentTarget.value)}
            />
          )}
        </div>
      </Group>
      {server && (secret || user) && (
        <Notice tone="warn">
          The list is filtered by a server and by a {secret ? "secret" : "user"}. A revocation goes by only one of them,
          so check its tasks below.
        </Notice>
      )}
      <PlaceFields anywhere="All projects" value={place} onChange={setPlace} />
      {kind === "secret" && (
        <Checkbox
          label="Spare the tasks that have the secret's current version"
          checked={staleOnly}
          onChange={(event) => setStaleOnly(event.currentTarget.checked)}
        />
      )}
      {name && preview.isPending && <Loading />}
      {found === 0 && <Notice role="status">No active task that you may revoke matches.</Notice>}
      {preview.data && <RevokedTasks revoked={preview.data} />}
    </Dialog>
  );
}
