export function whole(amount: number): string {
  return amount.toLocaleString("en");
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${whole(amount)} ${amount === 1 ? one : many}`;
}

/** A list of names, cut off when it is long. */
export function firstFew(names: string[], most: number): string {
  const others = names.length - most;
  return names.slice(0, most).join(", ") + (others > 0 ? ` and ${whole(others)} more` : "");
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function shortDigest(digest: string): string {
  return digest.replace("sha256:", "").slice(0, 12);
}

const relative = new Intl.RelativeTimeFormat("en");
const unitSeconds = [
  ["year", 365 * 86_400],
  ["month", 31 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function relativeTime(time: string, now = Date.now()): string {
  const seconds = (Date.parse(time) - now) / 1000;
  const unit = unitSeconds.find(([, size]) => Math.abs(seconds) >= size);
  return unit ? relative.format(Math.round(seconds / unit[1]), unit[0]) : "just now";
}

/** Quotes a word so that a POSIX shell passes it on unchanged. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Spells out invisible and direction-changing characters, which could hide something from a reviewer. */
export function revealHidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

/** The same for a name, in which a tab, a line break or a space at either end would not show. */
export function revealName(name: string): string {
  return revealHidden(name).replace(/[^\S ]|^ | $/g, (space) => `\\u{${space.codePointAt(0)?.toString(16)}}`);
}
