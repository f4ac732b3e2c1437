import { readText } from "@/lib/readText";
import type { Files } from "../packageFiles";

/** The API's limit. Stopping here keeps a folder that was picked by mistake from being read whole. */
const maxMebibytes = 4;

/** Reads a folder as `loadout package push` does. Anyone with a grant can read a package, so hidden files stay out. */
export async function readFolder(picked: File[]): Promise<{ files: Files; leftOut: string[] }> {
  const entries: [string, string][] = [];
  const leftOut = new Set<string>();
  let size = 0;
  for (const file of picked) {
    const parts = file.webkitRelativePath.split("/").slice(1);
    const hidden = parts.findIndex((part) => part.startsWith(".") || part === "node_modules");
    if (hidden >= 0) {
      leftOut.add(parts.slice(0, hidden + 1).join("/"));
      continue;
    }
    size += file.size;
    if (size > maxMebibytes * 2 ** 20)
      throw new Error(`The folder passes the limit of ${maxMebibytes} MiB for a package.`);
    const text = await readText(file).catch(() => undefined);
    if (text === undefined || text.includes("\0")) {
      leftOut.add(`${parts.join("/")} (not UTF-8 text)`);
      size -= file.size;
    } else {
      entries.push([parts.join("/"), text]);
    }
  }
  return { files: Object.fromEntries(entries), leftOut: [...leftOut].sort() };
}
