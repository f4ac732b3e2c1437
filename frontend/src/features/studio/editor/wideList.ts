import type { SelectProps } from "@mantine/core";

/** Props for a narrow select: its list is as wide as the longest name, within the window. */
export const wideList: Pick<SelectProps, "comboboxProps" | "styles"> = {
  comboboxProps: { width: "max-content", position: "bottom-start" },
  styles: { dropdown: { minWidth: "min(8rem, 90vw)", maxWidth: "90vw" }, option: { overflowWrap: "anywhere" } },
};
