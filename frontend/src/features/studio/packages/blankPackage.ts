import type { Files } from "../packageFiles";

/** The files of a package that has nothing in it yet. A JSON string is also a YAML one, whatever it holds. */
export function blankPackage(name: string, description: string): Files {
  const lines = ["schemaVersion: 1", `name: ${JSON.stringify(name)}`, "version: 1.0.0"];
  if (description) lines.push(`description: ${JSON.stringify(description)}`);
  return { "package.yaml": `${lines.join("\n")}\n` };
}
