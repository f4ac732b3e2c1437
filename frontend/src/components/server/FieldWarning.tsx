import { Notice } from "@/components/Notice";

/** Looks up what the API says about a field, such as `headers[0].value`. */
export type FieldNotes = (field: string) => string | undefined;

export function FieldWarning({ children }: { children?: string }) {
  if (!children) return null;
  return (
    <Notice tone="warn" role="status">
      {children}
    </Notice>
  );
}
