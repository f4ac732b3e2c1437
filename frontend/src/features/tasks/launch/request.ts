import type { Schema } from "@/api/types";
import { type Lifetime, secondsOf } from "../LifetimeInput";

/** The launch form. Its keys are the request's, so that the API's complaints find their fields. */
export interface LaunchValues extends Omit<Schema<"LaunchRequest">, "ttlSeconds"> {
  ttlSeconds: Lifetime;
}

export function requestOf({ ttlSeconds, user, label, ...values }: LaunchValues): Schema<"LaunchRequest"> {
  return { ...values, label: label?.trim(), user: user?.trim(), ttlSeconds: secondsOf(ttlSeconds) };
}
