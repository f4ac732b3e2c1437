import { Drawer, Group, Modal, Stack } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import classes from "./Dialog.module.css";

export interface DialogProps {
  title: ReactNode;
  /** Without it, the dialog cannot be dismissed. */
  onClose?: () => void;
  size?: number;
  /** Slides in from the side, leaving the page in view. */
  side?: boolean;
  /** The buttons at its foot. */
  buttons?: ReactNode;
  /** Stays in view over the buttons. */
  note?: ReactNode;
  /** Makes the dialog a form. */
  onSubmit?: () => void;
  children: ReactNode;
}

/** The dialogs that are open, the topmost last. Mantine would close them all on one Escape. */
const stack: { opener: HTMLElement | null; depth: number }[] = [];

/** A modal dialog that is open for as long as it is mounted. */
export function Dialog({ title, onClose, size = 520, side, buttons, note, onSubmit, children }: DialogProps) {
  const [self] = useState(() => ({
    opener: document.activeElement as HTMLElement | null,
    depth: (stack.at(-1)?.depth ?? -1) + 1,
  }));
  useEffect(() => {
    stack.push(self);
    return () => {
      const at = stack.indexOf(self);
      stack.splice(at, 1);
      // A dialog can outlast the one that led to it, and then keeps the focus.
      const above = stack[at];
      if (above) above.opener = self.opener;
      else self.opener?.focus();
    };
  }, [self]);

  const Frame = side ? Drawer : Modal;
  const content = (
    <>
      <Stack className={classes.body} tabIndex={onSubmit ? undefined : 0}>
        {children}
      </Stack>
      {buttons && (
        <Stack className={classes.footer} gap="sm">
          {note}
          <Group gap="xs" justify="flex-end">
            {buttons}
          </Group>
        </Stack>
      )}
    </>
  );
  return (
    <Frame.Root
      opened
      onClose={() => stack.at(-1) === self && onClose?.()}
      size={size}
      zIndex={200 + self.depth}
      returnFocus={false}
      {...(side ? { position: "right" } : { radius: 12 })}
    >
      <Frame.Overlay backgroundOpacity={0.4} />
      <Frame.Content classNames={{ content: classes.content }}>
        <div className={classes.header}>
          <Frame.Title fz="lg" fw={600} lh={1.3} miw={0}>
            {title}
          </Frame.Title>
          {onClose && <Frame.CloseButton aria-label="Close" />}
        </div>
        <Frame.Body className={classes.frame}>
          {onSubmit ? (
            <FormElement className={classes.frame} onSubmit={onSubmit}>
              {content}
            </FormElement>
          ) : (
            content
          )}
        </Frame.Body>
      </Frame.Content>
    </Frame.Root>
  );
}

export function FormElement({ onSubmit, ...props }: { onSubmit: () => void; className?: string; children: ReactNode }) {
  return (
    <form
      noValidate
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes the event from a dialog's form up to the form that opened it.
        event.stopPropagation();
        onSubmit();
      }}
    />
  );
}
