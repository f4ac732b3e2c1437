import { usePreview } from "@/api/launchPreview";
import type { Schema } from "@/api/types";
import { Loaded } from "@/components/Loaded";
import { Omissions } from "@/components/Omissions";
import { Verdict } from "@/components/Verdict";

/** What an editor would get. The table above is judged for the default agent, which may get other servers. */
export function EditorPreview({ environment, editor }: { environment: Schema<"Environment">; editor: string }) {
  const query = usePreview(environment.project, { environment: environment.name, agent: "editor" }, true);
  return (
    <Loaded query={query}>
      {(preview) => {
        const missing = preview.ok ? preview.snapshot.withheld : preview.unresolved;
        return (
          <>
            <Verdict preview={preview} agent={editor} />
            {missing.length > 0 && <Omissions items={missing} snapshot={preview.snapshot} />}
          </>
        );
      }}
    </Loaded>
  );
}
