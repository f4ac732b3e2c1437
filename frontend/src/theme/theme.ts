import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSizes: { xs: "0.75rem", sm: "0.84375rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.375rem" }, h2: { fontSize: "0.9375rem" }, h3: { fontSize: "0.875rem" } },
  },
  // In pixels, so that large text does not lose its room to larger margins.
  spacing: { xs: "10px", sm: "12px", md: "16px", lg: "20px", xl: "32px" },
  defaultRadius: "0.4375rem",
  cursorType: "pointer",
  respectReducedMotion: true,
  black: "#171c1b",
  primaryColor: "pine",
  // Mantine's usual shade is too light under white text.
  primaryShade: 8,
  colors: {
    pine: [
      "#ecf8f5",
      "#d3efe8",
      "#a9e0d3",
      "#7fd3c0",
      "#55c2ab",
      "#31a890",
      "#1c917b",
      "#12806e",
      "#0f7465",
      "#0b5c50",
    ],
    gray: [
      "#f7f8f8",
      "#f0f2f2",
      "#e6e9e8",
      "#dde1e0",
      "#ccd2d0",
      "#a6aeac",
      "#7d8784",
      "#59625f",
      "#363d3b",
      "#1f2423",
    ],
    dark: [
      "#e3e8e6",
      "#c0c7c5",
      "#9ba5a2",
      "#6c7673",
      "#343b39",
      "#272d2c",
      "#1b201f",
      "#141817",
      "#0f1211",
      "#0a0c0c",
    ],
    red: ["#fef1f0", "#fde0dd", "#fbc0ba", "#f89c93", "#f3786d", "#ea574b", "#dc3f33", "#cb3227", "#b9291f", "#9c2119"],
  },
  components: {
    Button: { defaultProps: { fw: 500 } },
    Tooltip: { defaultProps: { multiline: true, maw: 320, events: { hover: true, focus: true, touch: true } } },
    Menu: { defaultProps: { shadow: "md", position: "bottom-end", withInitialFocusPlaceholder: false } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: "right" } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ["label", "input", "description", "error"] } },
    Table: { defaultProps: { verticalSpacing: 10, horizontalSpacing: "md" } },
    Divider: { defaultProps: { color: "var(--line)" } },
    Anchor: { defaultProps: { inherit: true } },
  },
});

/** Points Mantine's own variables at the palette in global.css, which passes the contrast check in both themes. */
export const cssVariables: CSSVariablesResolver = () => {
  const palette = {
    "--mantine-color-dimmed": "var(--text-dim)",
    "--mantine-color-placeholder": "var(--text-faint)",
    "--mantine-color-error": "var(--bad)",
    "--mantine-color-anchor": "var(--accent)",
  };
  return { variables: {}, light: palette, dark: palette };
};
