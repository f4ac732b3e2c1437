import type { Schema } from "@/api/types";
import { shellWord } from "@/lib/format";
import { finished, hasRules, type Layer } from "@/lib/toolRules";
import { type Lifetime, secondsOf } from "../LifetimeInput";

/** The launch form. Its keys are the request's, so that the API's complaints find their fields. */
export interface LaunchValues extends Omit<Schema<"LaunchRequest">, "ttlSeconds"> {
  ttlSeconds: Lifetime;
}

export function requestOf({ ttlSeconds, user, label, limits = {}, ...values }: LaunchValues): Schema<"LaunchRequest"> {
  const filled = Object.entries(limits).filter(([, layer]) => hasRules(layer));
  return {
    ...values,
    limits: filled.length > 0 ? Object.fromEntries(filled) : undefined,
    label: label?.trim(),
    user: user?.trim(),
    ttlSeconds: secondsOf(ttlSeconds),
  };
}

export function previewOf({ limits = {}, ...values }: LaunchValues): Schema<"LaunchRequest"> {
  const layers = Object.entries(limits).map(([ref, layer]) => [ref, finished(layer)]);
  return requestOf({ ...values, limits: Object.fromEntries(layers) });
}

/** The flags that give a launch the same limits, if any can: they have no pins, and one set of arguments for a ref. */
export function limitFlags(limits: Record<string, Layer> = {}): string[] | undefined {
  const flags: string[] = [];
  for (const [ref, { tools = [], deniedTools = [] }] of Object.entries(limits)) {
    const names = tools.map(({ name }) => name);
    const shared = tools[0]?.arguments ?? {};
    const values = Object.entries(shared).flatMap(([name, allowed]) => allowed.map((value) => `${name}=${value}`));
    const differs = tools.some(
      (rule) => rule.digest || JSON.stringify(rule.arguments ?? {}) !== JSON.stringify(shared),
    );
    const isMisread = [...names, ...deniedTools, ...Object.keys(shared)].some((name) => /[,=\s]/.test(name));
    if (differs || isMisread) return undefined;
    if (names.some((name) => name !== "*")) flags.push(`--limit ${shellWord(`${ref}=${names.join()}`)}`);
    flags.push(...values.map((value) => `--limit ${shellWord(`${ref}.${value}`)}`));
    if (deniedTools.length > 0) flags.push(`--deny ${shellWord(`${ref}=${deniedTools.join()}`)}`);
  }
  return flags;
}
