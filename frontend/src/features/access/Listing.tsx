import type { ReactNode } from "react";
import { Section } from "@/components/Section";

export interface Heading {
  title: string;
  description?: string;
}

interface Props {
  heading?: Heading;
  add: ReactNode;
  table: (controls: { actions?: ReactNode; searchable: boolean }) => ReactNode;
}

/** Frames a list: as a page's main list, with a search, or under a heading as one part of a page. */
export function Listing({ heading, add, table }: Props) {
  if (!heading) return table({ actions: add, searchable: true });
  return (
    <Section plain {...heading} actions={add}>
      {table({ searchable: false })}
    </Section>
  );
}
