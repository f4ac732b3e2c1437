import { Text, type TextProps } from "@mantine/core";
import type { ReactNode } from "react";

/** An identifier, address or other text in which each character counts. */
export function Mono(props: TextProps & { children: ReactNode }) {
  return <Text span ff="monospace" fz="0.92em" {...props} />;
}
