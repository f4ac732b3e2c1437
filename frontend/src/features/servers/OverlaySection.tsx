import type { Schema } from "@/api/types";
import { LinkButton } from "@/components/PageLink";
import { Section } from "@/components/Section";
import { DefinitionFacts } from "@/components/server/DefinitionFacts";
import { paths } from "@/lib/paths";

/** What tasks and tests get in place of the saved definition, if a binding overlays it. */
export function OverlaySection({ server: { project = "", readiness } }: { server: Schema<"Server"> }) {
  if (!readiness?.overlaid) return null;
  const { environment, overlaid } = readiness;
  return (
    <Section
      title="With its overlay"
      description={`The binding of ${overlaid.ref} replaces ${overlaid.overlaid?.join(", ")}. Tasks and tests use this.`}
      actions={
        <LinkButton to={paths.ledger(project, { environment, ref: overlaid.ref })} size="xs">
          Open the binding
        </LinkButton>
      }
    >
      <DefinitionFacts definition={overlaid} />
    </Section>
  );
}
