import { useClipboard } from "@mantine/hooks";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { useRef } from "react";
import { IconButton } from "./ActionButton";
import classes from "./CopyBlock.module.css";

/** A command, token or file to copy. `label` completes "Copy …". */
export function CopyBlock({ label, children }: { label: string; children: string }) {
  const clipboard = useClipboard();
  const text = useRef<HTMLPreElement>(null);
  function copy() {
    // Browsers offer no clipboard over plain http, so the text is selected for the keyboard there.
    if (navigator.clipboard) clipboard.copy(children);
    else if (text.current) getSelection()?.selectAllChildren(text.current);
  }
  return (
    <div className={classes.block}>
      <pre ref={text} className={classes.text}>
        {children}
      </pre>
      <IconButton
        label={clipboard.copied ? "Copied" : `Copy ${label}`}
        icon={clipboard.copied ? IconCheck : IconCopy}
        onClick={copy}
      />
    </div>
  );
}
