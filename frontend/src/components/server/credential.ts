import { sameName } from "@/lib/names";
/** A credential as a header carries it. Only the value is secret. */
export interface Credential {
  header: string;
  prefix: string;
  value: string;
}

const schemes = ["Bearer", "Basic", "Token", "ApiKey"];
const usualHeaders = /^(?:authorization|api[-_]?key|x-[\w-]+|[\w-]+-(?:key|token))$/i;

/**
 * Moves a header's name and scheme out of a value that was pasted with them, as a server's docs give it.
 * A token may itself hold a colon or a space, so only well-known words, and those in the form, are taken for either.
 */
export function separated({ header, prefix, value }: Credential): Credential {
  const line = value.trim().replace(/^(?:-H|--header)\s+/, "");
  const [, name = "", gap, rest = ""] = line.match(/^["']?([\w-]+)["']?:(\s*)["']?(\S.*?)(?:["'],?)?$/) ?? [];
  if (name && (sameName(name, header) || sameName(name, "Authorization") || (gap && usualHeaders.test(name)))) {
    const kept = prefix && sameName(rest.slice(0, prefix.length), prefix) ? prefix : "";
    return separated({ header: sameName(name, header) ? header : name, prefix: kept, value: rest });
  }
  const [, word = "", token = ""] = line.match(/^["']?(\S+)\s+(\S.*?)["']?$/s) ?? [];
  const scheme = word && [...schemes, prefix.trim()].find((known) => sameName(known, word));
  return scheme ? separated({ header, prefix: `${scheme} `, value: token }) : { header, prefix, value };
}
