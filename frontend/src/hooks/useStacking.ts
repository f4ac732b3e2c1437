import { useLayoutEffect, useRef } from "react";
import { textScale } from "@/lib/textScale";

/** In pixels. Columns that only just fit in less than this hold a word to a line. */
const narrowest = 384;

function stackIfCramped(frame: HTMLElement) {
  const narrow = frame.clientWidth < narrowest * textScale();
  frame.toggleAttribute("data-stacked", narrow);
  if (!narrow) frame.toggleAttribute("data-stacked", frame.scrollWidth > frame.clientWidth);
}

/** A ref that marks its element `data-stacked` while its content is too wide for it. No media query can know that. */
export function useStacking() {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (ref.current) stackIfCramped(ref.current);
  });
  useLayoutEffect(() => {
    const frame = ref.current;
    if (!frame) return;
    // An observer must not resize what it observes within the same frame.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => stackIfCramped(frame)));
    for (const element of [frame, ...frame.children]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return ref;
}
