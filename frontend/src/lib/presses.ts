/** What people press several times on purpose. */
const repeatable = "input, label, textarea, [contenteditable], [data-repeatable]";

function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && !!target.closest(selector);
}

function ignore(event: Event) {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a double click, or an Enter that is held down, one press. No single button can see to that: by the second
 * press, the first may have put another row's button, or a dialog's, in its place.
 */
export function ignoreRepeatedPresses() {
  const first = { capture: true };
  addEventListener("click", (event) => event.detail > 1 && !isWithin(event, repeatable) && ignore(event), first);
  addEventListener(
    "keydown",
    (event) =>
      event.repeat && event.key === "Enter" && !isWithin(event, "textarea, [contenteditable]") && ignore(event),
    first,
  );
}
