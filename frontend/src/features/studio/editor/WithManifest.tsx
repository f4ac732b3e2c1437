import { IconFileAlert } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useLocation } from "react-router";
import type { Schema } from "@/api/types";
import { EmptyState } from "@/components/EmptyState";
import { Loaded } from "@/components/Loaded";
import { LinkButton } from "@/components/PageLink";
import { Panel } from "@/components/Section";
import { count } from "@/lib/format";
import { paths } from "@/lib/paths";
import { useEditor } from "./useEditor";

/** Shows what needs the package to be readable, or sends the user to the errors that keep it from being. */
export function WithManifest({ children }: { children: (manifest: Schema<"Manifest">) => ReactNode }) {
  const { name, manifest, check } = useEditor();
  const search = new URLSearchParams(useLocation().search);
  search.delete("file");
  const toYaml = <LinkButton to={`${paths.package(name)}/yaml?${search}`}>Show the errors</LinkButton>;
  return (
    <Loaded query={check}>
      {({ errors }) =>
        manifest ? (
          children(manifest)
        ) : (
          <Panel>
            <EmptyState icon={IconFileAlert} title={`The YAML has ${count(errors.length, "error")}`} action={toYaml}>
              Correct it, or undo your last change, and this comes back.
            </EmptyState>
          </Panel>
        )
      }
    </Loaded>
  );
}
