import { Anchor, Button, Group, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Schema } from "@/api/types";
import { ChangeDiff } from "@/components/ChangeDiff";
import { Disclosure } from "@/components/Disclosure";
import { Facts } from "@/components/Facts";
import { Mono } from "@/components/Mono";
import { LinkButton } from "@/components/PageLink";
import { useSearchParam } from "@/hooks/useSearchParam";
import { firstFew, revealHidden } from "@/lib/format";
import { paths } from "@/lib/paths";
import { isAboutActor, phraseOf } from "./wording";

type Event = Schema<"AuditEvent">;

function actorOf({ actor, target }: Event): string {
  if (actor === `task:${target}`) return "The task itself";
  return actor === "system" ? "Loadout" : actor;
}

function Target({ event: { action, target, task, owner } }: { event: Event }) {
  if (isAboutActor(action)) return null;
  const name = revealHidden(task ? task.label?.trim() || target.slice(-8) : target);
  const whose = task?.user ?? owner;
  return (
    <>
      {task?.visible ? (
        <Anchor component={Link} to={paths.task(target)} fw={550}>
          {name}
        </Anchor>
      ) : (
        <Text span inherit fw={550}>
          {name}
        </Text>
      )}
      {whose && (
        <>
          <Text span inherit c="dimmed">
            {" of "}
          </Text>
          {whose}
        </>
      )}
    </>
  );
}

/** The page with all events of an event's target. A name means one thing only among its kind, and in its place. */
function historyOf({ action, target, project, environment }: Event): string {
  const [kind] = action.split(".");
  return paths.audit({ project, environment, ...(kind === "server" ? { server: target } : { action: kind, target }) });
}

/** An event as a sentence, which opens to show what changed. */
export function EventSummary({ event }: { event: Event }) {
  const { actor, action, target, changes, requestId, time } = event;
  const [, setActor] = useSearchParam("actor");
  const [, setAction] = useSearchParam("action");
  const fields = changes.map(({ field }) => field);
  return (
    <>
      <Text inherit style={{ overflowWrap: "anywhere" }}>
        {actorOf(event)}{" "}
        <Text span inherit c="dimmed">
          {phraseOf(action, changes)}
        </Text>{" "}
        <Target event={event} />
      </Text>
      <Disclosure small summary={firstFew(fields, 4) || "Details"}>
        <ChangeDiff changes={changes} />
        <Facts
          facts={{
            Action: <Mono>{action}</Mono>,
            Task: event.task && <Mono>{target}</Mono>,
            Time: new Date(time).toLocaleString(),
            Request: requestId && <Mono>{requestId}</Mono>,
          }}
        />
        <Group gap="xs" mb={4}>
          <Button size="xs" variant="default" onClick={() => setActor(actor)}>
            Only this actor
          </Button>
          <Button size="xs" variant="default" onClick={() => setAction(action)}>
            Only this action
          </Button>
          <LinkButton size="xs" to={historyOf(event)}>
            Only this target
          </LinkButton>
        </Group>
      </Disclosure>
    </>
  );
}
