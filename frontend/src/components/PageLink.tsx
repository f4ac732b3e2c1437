import { Anchor, type AnchorProps, Text } from "@mantine/core";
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
