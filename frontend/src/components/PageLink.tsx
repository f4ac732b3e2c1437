import { Anchor, type AnchorProps, Button, type ButtonProps, Text } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useMayOpen } from "@/hooks/usePageAccess";

interface Props {
  to: string;
  children: ReactNode;
}

/** Leaves out a way to a page that the user cannot open. */
export function IfMayOpen({ to, children }: Props) {
  return useMayOpen(to) && children;
}

/** A name that links to its page, or is plain text for someone who cannot open that. */
export function PageLink({ to, ...props }: Props & Pick<AnchorProps, "c" | "fw" | "size">) {
  return useMayOpen(to) ? <Anchor component={Link} to={to} {...props} /> : <Text span inherit {...props} />;
}

/** A button that leads to a page, unless the user cannot open that. */
export function LinkButton({ to, icon: Glyph, ...button }: Props & ButtonProps & { icon?: Icon }) {
  const glyph = Glyph && <Glyph size={16} aria-hidden />;
  return useMayOpen(to) && <Button component={Link} to={to} variant="default" leftSection={glyph} {...button} />;
}
