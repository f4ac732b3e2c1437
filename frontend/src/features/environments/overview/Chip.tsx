import { UnstyledButton } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import type { Schema } from "@/api/types";
import { type Action, IconButton } from "@/components/ActionButton";
import { Dot, type Tone } from "@/components/Badge";
import classes from "./Chip.module.css";

interface Props {
  name: string;
  /** How the name resolves. It is absent if the environment does not ask for it. */
  entry?: Schema<"LedgerEntry">;
  /** The environment's own server, if the chip is that and not a ref. */
  own?: Schema<"Server">;
  onOpen?: () => void;
  remove: Action;
}

function looks({ entry, own }: Pick<Props, "entry" | "own">): { tone: Tone; flaw?: string } {
  if (own?.enabled === false) return { tone: "neutral", flaw: "disabled" };
  if (own?.readiness?.instead) return { tone: "neutral", flaw: "replaced" };
  if (!entry) return { tone: "neutral" };
  return entry.reasons.length > 0 ? { tone: "warn", flaw: "not ready" } : { tone: "good" };
}

export function Chip({ name, entry, own, onOpen, remove }: Props) {
  const { tone, flaw } = looks({ entry, own });
  const note = [!own && entry?.server?.scope, entry?.required && "required", flaw].filter(Boolean).join(", ");
  return (
    <span className={classes.chip} data-tone={flaw ? tone : "neutral"} data-flaw={flaw}>
      <UnstyledButton className={classes.name} disabled={!onOpen} onClick={onOpen}>
        <Dot tone={tone} />
        {name} {note && <span className={classes.note}>{note}</span>}
      </UnstyledButton>
      <IconButton label={`Remove ${name}`} icon={IconX} size={24} {...remove} />
    </span>
  );
}
