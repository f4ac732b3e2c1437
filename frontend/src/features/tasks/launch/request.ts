import type { Schema } from "@/api/types";
import { hasRules } from "@/lib/toolRules";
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
