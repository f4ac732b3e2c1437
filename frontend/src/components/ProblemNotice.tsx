import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { problemOf } from "@/api/problem";
import { Declined } from "@/api/review";
import type { Schema } from "@/api/types";
import { count } from "@/lib/format";
import { Notice } from "./Notice";

const maxListed = 5;
/** The API's own words are about tokens. */
const expired = "Your sign-in had expired, so this did not go through. Try it again.";

/** The fields that a form shows in other units than the API's name says. */
const labels = new Map([["ttlSeconds", "Lifetime"]]);

function place({ field, file, line, column }: Schema<"FieldError">): string {
  return file ? [file, line, column].filter(Boolean).join(":") : (labels.get(field) ?? field);
}

/** Says why a request failed, listing every bad field. Shows nothing if there is no error. */
export function ProblemNotice({ error, action }: { error: unknown; action?: ReactNode }) {
  if (!(error instanceof Error)) return null;
  if (error instanceof Declined) return <Notice role="status">{error.message}</Notice>;
  const problem = problemOf(error);
  const faults = problem?.errors ?? [];
  return (
    <Notice tone="bad" role="alert" action={action} title={faults.length > 0 && "Correct this and try again"}>
      {faults.length === 0 && (problem?.code === "unauthenticated" ? expired : error.message)}
      {faults.slice(0, maxListed).map((fault) => (
        <div key={place(fault) + fault.message}>
          {place(fault)}: {fault.message}
        </div>
      ))}
      {faults.length > maxListed && `And ${count(faults.length - maxListed, "other")}.`}
      {problem && problem.status >= 500 && (
        <Text size="xs" c="dimmed">
          Request {problem.requestId}
        </Text>
      )}
    </Notice>
  );
}
