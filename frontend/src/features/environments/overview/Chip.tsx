import { UnstyledButton } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import { type Action, IconButton } from "@/components/ActionButton";
import { Dot } from "@/components/Badge";
import classes from "./Chip.module.css";
import { statusOf, type Wanted } from "./useLoadout";

export function Chip({ wanted, onOpen, remove }: { wanted: Wanted; onOpen: () => void; remove: Action }) {
  const { tone, flaw } = statusOf(wanted);
  const scope = wanted.own ? undefined : wanted.entry?.server?.scope;
  const note = [scope, wanted.required && "required", flaw].filter(Boolean).join(", ");
  return (
    <span className={classes.chip} data-tone={flaw ? tone : "neutral"} data-flaw={flaw}>
      <UnstyledButton className={classes.name} onClick={onOpen}>
        <Dot tone={tone} />
        {wanted.ref} {note && <span className={classes.note}>{note}</span>}
      </UnstyledButton>
      <IconButton label={`Remove ${wanted.ref}`} icon={IconX} size={24} {...remove} />
    </span>
  );
}
