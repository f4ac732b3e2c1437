import { useState } from "react";
import { Outlet } from "react-router";
import { api } from "@/api/client";
import { hasStatus } from "@/api/problem";
import { Loaded } from "@/components/Loaded";
import { usePathParams } from "@/hooks/usePathParams";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useDrafts } from "../drafts";
import type { Files } from "../packageFiles";
import classes from "./Editor.module.css";
import { EditorHeader } from "./EditorHeader";
import { EditorNotices } from "./EditorNotices";
import { type Opened, useEditorState } from "./useEditor";

const nothing: Files = {};

export function EditorFrame() {
  const { name } = usePathParams<"name">();
  const query = api.useQuery("get", "/packages/{package}", { params: { path: { package: name } } });
  const hasDraft = !!useDrafts().get(name);
  // A refetch forgets that a query without data failed, and the editor must not close meanwhile.
  const missing = hasStatus(query.error, 404) || (!query.data && query.isFetching && query.errorUpdateCount > 0);
  const versions = missing && hasDraft ? [] : query.data?.versions;
  return (
    <Loaded query={{ data: versions, error: query.error, refetch: query.refetch }}>
      {(loaded) => <VersionInView key={name} name={name} versions={loaded} />}
    </Loaded>
  );
}

function VersionInView({ name, versions }: Pick<Opened, "name" | "versions">) {
  const draft = useDrafts().get(name);
  // A version that someone else publishes must not replace the one that is being worked on.
  const [newestAtFirst = ""] = useState(versions[0]);
  const newest = versions.includes(newestAtFirst) ? newestAtFirst : versions[0];
  const [version = draft ? draft.base : newest] = useSearchParam("version");
  const draftOnly = !version || (version === draft?.base && !versions.includes(version));
  const { data, error, refetch } = api.useQuery(
    "get",
    "/packages/{package}/versions/{version}/files",
    { params: { path: { package: name, version: version ?? "" } } },
    { enabled: !draftOnly },
  );
  return (
    <Loaded query={{ data: draftOnly ? nothing : data?.files, error, refetch }}>
      {(published) => (
        <Workspace key={version} name={name} versions={versions} version={version} published={published} />
      )}
    </Loaded>
  );
}

function Workspace(opened: Opened) {
  const editor = useEditorState(opened);
  return (
    <div className={classes.workspace}>
      <EditorHeader editor={editor} />
      <EditorNotices editor={editor} />
      <Outlet context={editor} />
    </div>
  );
}
