// The conformance suite imports fs.globSync, which came with Node 22, for a command that the tests do not use.
import { register } from "node:module";

const hook = `
export function resolve(specifier, context, next) {
  if (specifier !== "fs" || !context.parentURL.includes("/conformance/dist/")) return next(specifier, context);
  return { shortCircuit: true, url: "data:text/javascript,export * from 'node:fs'; export const globSync = undefined;" };
}`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
