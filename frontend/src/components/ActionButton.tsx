import { ActionIcon, Button, type ButtonProps, Tooltip } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import { type ComponentProps, type MouseEvent, type ReactNode, useState } from "react";

export interface Action {
  /** Why the user may not do this. The control then stays focusable, and says so. */
  denied?: string;
  onClick?: () => void;
  /** What the control opens. It is mounted only while it is open. */
  dialog?: (close: () => void) => ReactNode;
}

function useAction({ denied, onClick, dialog }: Action) {
  const [opened, setOpened] = useState(false);
  const control = denied
    ? { "aria-disabled": true, "data-disabled": true, onClick: (event: MouseEvent) => event.preventDefault() }
    : { "aria-haspopup": dialog && ("dialog" as const), onClick: dialog ? () => setOpened(true) : onClick };
  return [control, opened && dialog?.(() => setOpened(false))] as const;
}

type Props = Action & ButtonProps & Pick<ComponentProps<"button">, "ref" | "type" | "aria-label"> & { icon?: Icon };

/** A button that opens a dialog or acts, or says why it is not allowed. */
export function ActionButton({ denied, onClick, dialog, icon: Glyph, ...button }: Props) {
  const [control, opened] = useAction({ denied, onClick, dialog });
  return (
    <>
      <Tooltip label={denied} disabled={!denied}>
        <Button leftSection={Glyph && <Glyph size={16} aria-hidden />} {...button} {...control} />
      </Tooltip>
      {opened}
    </>
  );
}

/** The same, as an icon whose label is a tooltip. */
export function IconButton({
  label,
  icon: Glyph,
  size = 28,
  outlined,
  ...action
}: Action & { label: string; icon: Icon; size?: number; outlined?: boolean }) {
  const [control, opened] = useAction(action);
  return (
    <>
      <Tooltip label={action.denied ?? label} openDelay={action.denied ? 0 : 400}>
        <ActionIcon
          variant={outlined ? "default" : "subtle"}
          color="gray"
          bg={action.denied && "transparent"}
          size={size}
          aria-label={label}
          {...control}
        >
          <Glyph size={16} aria-hidden />
        </ActionIcon>
      </Tooltip>
      {opened}
    </>
  );
}
