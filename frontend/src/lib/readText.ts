/** A file's text, byte for byte. `File.text()` would silently replace whatever is not UTF-8. */
export async function readText(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8 and try again.`, { cause });
  }
}
