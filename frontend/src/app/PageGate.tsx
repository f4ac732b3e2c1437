import { IconLock } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useLocation, useParams } from "react-router";
import { useProject, useProjects } from "@/api/queries";
import { EmptyState } from "@/components/EmptyState";
import { Loaded, Loading } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { usePageAccess } from "@/hooks/usePageAccess";
import { HomeButton } from "./ErrorPages";

/** Says what a page takes, in place of one whose requests would be refused. */
export function PageGate({ children }: { children: ReactNode }) {
  const { pathname, search } = useLocation();
  const access = usePageAccess(pathname + search);
  // The list of projects can lag behind, so only the API can say that one is not there.
  const { project } = useParams();
  const listed = useProjects().data?.some(({ name }) => name === project);
  const asked = useProject(listed ? undefined : project);
  if (project && !listed && !asked.data) {
    return (
      <>
        {asked.isError && <PageHeader title={project} />}
        <Loaded query={asked}>{() => null}</Loaded>
      </>
    );
  }
  if (access.state === "pending") return <Loading />;
  if (access.state !== "denied") return children;
  return (
    <>
      <PageHeader title="No access" />
      <EmptyState icon={IconLock} title="You cannot see this" action={<HomeButton />}>
        {access.why}
      </EmptyState>
    </>
  );
}
