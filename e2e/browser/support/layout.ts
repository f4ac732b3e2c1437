import type { Page } from "@playwright/test";
/** Runs in the page. Lists what cannot be read or reached in the topmost dialog or, without one, in the page. */
export function layoutFaults(): string[] {
  const scope = [...document.querySelectorAll("[role=dialog]")].at(-1) ?? document.body;
  const { clientWidth: screen, scrollWidth } = document.documentElement;
  const faults = new Set(scrollWidth > screen ? ["the page scrolls sideways"] : []);
  /** A graph is panned and an editor scrolled, by design. */
  const panned = ".react-flow__viewport, .cm-editor, svg";
  const isShown = (element: Element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    !element.closest(`${panned}, .mantine-VisuallyHidden-root, [aria-hidden=true]`);

  /** Whether part of a box is off the screen, or cut off by something around it that shows no ellipsis. */
  function isCut(box: DOMRect, parent: Element | null): boolean {
    for (let around = parent; around && around !== document.body; around = around.parentElement) {
      const style = getComputedStyle(around);
      if (style.overflowX === "visible") continue;
      if (style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none")
        return isCut(around.getBoundingClientRect(), around.parentElement);
      const frame = around.getBoundingClientRect();
      if (box.left < frame.left - 1 || box.right > frame.right + 1) return true;
      if (style.overflowY === "hidden" && around.clientHeight < parseFloat(style.fontSize) && around.clientHeight > 1)
        return true;
    }
    return box.left < -1 || box.right > screen + 1;
  }

  for (const control of scope.querySelectorAll("a, button, input, textarea, summary")) {
    const box = control.getBoundingClientRect();
    if (!isShown(control) || box.width <= 1) continue;
    const name =
      control.ariaLabel ??
      (control.textContent ||
        control.getAttribute("placeholder") ||
        control.closest(".mantine-InputWrapper-root")?.textContent);
    if (isCut(box, control.parentElement)) faults.add(`the control "${name}" is off the screen`);
    const tooNarrow = box.width < 4 * parseFloat(getComputedStyle(control).fontSize);
    if (control.matches(".mantine-Input-input") && tooNarrow)
      faults.add(`the field "${name}" is too narrow to type in`);
  }

  const texts = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const parent = text.parentElement;
    if (!parent || !text.textContent?.trim() || !isShown(parent)) continue;
    range.selectNode(text);
    const lines = [...range.getClientRects()];
    const quoted = `"${text.textContent.slice(0, 80)}"`;
    // A line may end after any of these, and a space hangs over its end.
    const words = [...text.textContent.matchAll(/[^\s?-]+/g)];
    const boxesOf = ({ 0: word, index }: RegExpExecArray) => {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return [...range.getClientRects()];
    };
    if (lines.some((line) => isCut(line, parent)) && words.flatMap(boxesOf).some((box) => isCut(box, parent)))
      faults.add(`${quoted} is cut off`);
    if (lines.length < 2) continue;
    for (const word of words) {
      const parts = boxesOf(word);
      const width = parts.reduce((sum, part) => sum + part.width, 0);
      // What is left of a phone's width inside a page, a panel and a notice.
      const couldFit = width <= 230;
      if (couldFit && new Set(parts.map(({ top }) => top)).size > 1) faults.add(`"${word[0]}" is broken in ${quoted}`);
    }
  }

  for (const cell of scope.querySelectorAll("td")) {
    if (cell.textContent && cell.parentElement && isShown(cell.parentElement) && !cell.checkVisibility())
      faults.add(`the column "${cell.dataset.header}" is left out`);
    const isUnlabelled = cell.closest("[data-stacked]") && getComputedStyle(cell, "::before").content === "none";
    if (isUnlabelled && !cell.textContent && cell.querySelector("input"))
      faults.add(`nothing says what "${cell.dataset.header}" ticks`);
  }

  for (const line of scope.querySelectorAll("[data-truncate]")) {
    const fewWords = 8 * parseFloat(getComputedStyle(line).fontSize);
    if (isShown(line) && line.clientWidth < Math.min(line.scrollWidth, fewWords))
      faults.add(`little is left of "${line.textContent}"`);
  }

  const graph = scope.querySelector(".react-flow")?.getBoundingClientRect();
  if (graph && Math.min(graph.width, graph.height) < 280) faults.add(`the graph is ${graph.width} by ${graph.height}`);
  return [...faults];
}

/** Changes the browser's own setting, which media queries follow too. */
export async function setTextSize(page: Page, factor: number) {
  const session = await page.context().newCDPSession(page);
  await session.send("Page.setFontSizes", { fontSizes: { standard: 16 * factor, fixed: 13 * factor } });
}
