import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const control = { border: "1px solid var(--line-strong)", borderRadius: "6px", fontSize: "inherit" };
const tint = (colour: string) => `color-mix(in srgb, var(${colour}) 20%, transparent)`;

/** The editor in the dashboard's colours, which follow the light or dark theme by themselves. */
export const theme = [
  EditorView.theme({
    "&": { fontSize: "0.8125rem" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.55" },
    ".cm-content": { padding: "10px 0" },
    ".cm-line": { padding: "0 24px 0 8px" },
    ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--text-faint)" },
    ".cm-lineNumbers .cm-gutterElement": { minWidth: "44px", padding: "0 10px" },
    ".cm-cursor": { borderLeftColor: "var(--mantine-color-text)" },
    ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
      background: tint("--info"),
    },
    ".cm-specialChar": { color: "var(--bad)" },
    // It is see-through because a selection is drawn behind the lines.
    ".cm-errorLine": {
      background: "color-mix(in srgb, var(--tint) 10%, transparent)",
      boxShadow: "inset 2px 0 var(--tone)",
    },
    ".cm-errorMessage": { marginLeft: "3ch", color: "var(--tone)" },
    ".cm-searchMatch": { background: tint("--warn") },
    ".cm-panels": { zIndex: "1", borderColor: "var(--line)", background: "var(--sunken)", color: "inherit" },
    ".cm-panel.cm-search label": { fontSize: "inherit" },
    ".cm-textfield": { ...control, maxWidth: "85%", background: "var(--surface)" },
    ".cm-button, .cm-button:active": { ...control, background: "var(--surface)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--accent)" },
      { tag: tags.string, color: "var(--info)" },
      { tag: [tags.labelName, tags.typeName, tags.keyword], color: "var(--warn)" },
      { tag: [tags.comment, tags.punctuation, tags.meta], color: "var(--text-dim)" },
    ]),
  ),
];
