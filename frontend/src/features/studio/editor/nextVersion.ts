/** Suggests a version: the files' own while it is free, or else the next that is, by raising its last number. */
export function nextVersion(current: string, taken: string[]): string {
  let next = current;
  while (taken.includes(next)) {
    const raised = next.replace(/\d+(?=\D*$)/, (digits) => String(BigInt(digits) + 1n).padStart(digits.length, "0"));
    next = raised === next ? `${next}.1` : raised;
  }
  return next;
}
