import { Button, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import { Loaded } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { SearchInput } from "@/components/SearchInput";
import { useSearchParam } from "@/hooks/useSearchParam";
import { startViewer } from "./viewer";

const documentUrl = "/openapi.json";

interface OpenApi {
  info: object;
  paths: Record<string, Record<string, { summary?: string }>>;
}

async function loadDocument(): Promise<OpenApi> {
  const reply = await fetch(documentUrl);
  if (!reply.ok) throw new Error(`Loadout did not answer (HTTP ${reply.status}). Try again in a moment.`);
  return reply.json();
}

/** Keeps the paths whose address or summaries have the text, and drops the introduction to make room for them. */
function narrowed(document: OpenApi, text: string): OpenApi {
  const paths = Object.entries(document.paths).filter(([path, operations]) =>
    [path, ...Object.values(operations).map(({ summary }) => summary)]
      .join(" ")
      .toLowerCase()
      .includes(text.toLowerCase()),
  );
  return { ...document, info: { ...document.info, description: "" }, paths: Object.fromEntries(paths) };
}

export function ApiPage() {
  const query = useQuery({ queryKey: [documentUrl], queryFn: loadDocument, staleTime: "static" });
  return (
    <>
      <PageHeader
        title="API"
        description="“Try it out” sends real requests, as you."
        actions={
          <>
            <SearchInput label="Search operations" />
            <Button
              component="a"
              href={documentUrl}
              download
              variant="default"
              leftSection={<IconDownload size={16} aria-hidden />}
            >
              OpenAPI document
            </Button>
          </>
        }
      />
      <Loaded query={query}>{(document) => <Viewer document={document} />}</Loaded>
    </>
  );
}

function Viewer({ document }: { document: OpenApi }) {
  const [q] = useSearchParam("q");
  const shown = useMemo(() => (q ? narrowed(document, q) : document), [document, q]);
  const host = useRef<HTMLDivElement>(null);
  const show = useRef<(document: object) => void>(null);
  useEffect(() => {
    show.current ??= host.current && startViewer(host.current);
    show.current?.(shown);
  }, [shown]);
  const noMatch = Object.keys(shown.paths).length === 0;
  return (
    <>
      {noMatch && <Text c="dimmed">No operations match.</Text>}
      <div ref={host} className="api-viewer" hidden={noMatch} />
    </>
  );
}
