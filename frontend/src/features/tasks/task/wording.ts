import type { Schema } from "@/api/types";
import { pinLabel } from "../SnapshotServers";

type Change = Schema<"Change">;
type Pin = Schema<"SecretPin">;

const pinsOf = (side: unknown) => (side ?? []) as Pin[];

/** One side of a change of a server's secrets, without those that the other side has too. */
function without(pins: Pin[], others: Pin[]): Pin[] {
  return pins.filter((pin) => !others.some((other) => JSON.stringify(other) === JSON.stringify(pin)));
}

/** A secret that was deleted and made again may be back at the same version. */
function sentence(has: string, gets = has): string {
  return `This task has ${has}. A new task would get ${gets === has ? "another value" : gets}.`;
}

function ofServer({ before, after }: Change): string {
  const label = (pins: Pin[]) => pins.map(pinLabel).join(", ") || "no such secret";
  return sentence(label(without(pinsOf(before), pinsOf(after))), label(without(pinsOf(after), pinsOf(before))));
}

/** Puts a change of secrets' values into words, and leaves the other changes for a diff. */
export function worded({ secret, changes }: Pick<Schema<"RefChange">, "secret" | "changes">): {
  rotation?: string;
  rest: Change[];
} {
  const find = (name: string) => changes.find(({ field }) => field === name);
  const rest = changes.filter(({ field }) => !(secret ? ["version", "versionId"] : ["secrets"]).includes(field));
  if (rest.length === changes.length) return { rest };
  const [pins, version] = [find("secrets"), find("version")];
  if (pins) return { rotation: ofServer(pins), rest };
  const rotation = version
    ? sentence(`version ${version.before}`, `version ${version.after}`)
    : sentence("an earlier value");
  return { rotation, rest };
}
