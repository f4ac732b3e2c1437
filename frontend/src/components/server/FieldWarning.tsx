import type { ReactNode } from "react";
import { Notice } from "@/components/Notice";

/** Looks up what the API says about a field, such as `headers[0].value`. */
export type FieldNotes = (field: string) => string | undefined;

export function FieldWarning({ action, children }: { action?: ReactNode; children?: string }) {
  if (!children) return null;
  return (
    <Notice tone="warn" role="status" action={action}>
      {children}
    </Notice>
  );
}
