import { IconLock } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useLocation } from "react-router";
import { EmptyState } from "@/components/EmptyState";
import { Loading } from "@/components/Loaded";
import { PageHeader } from "@/components/PageHeader";
import { usePageAccess } from "@/hooks/usePageAccess";
import { HomeButton } from "./ErrorPages";

/** Says what a page takes, in place of one whose requests would be refused. */
export function PageGate({ children }: { children: ReactNode }) {
  const { pathname, search } = useLocation();
  const access = usePageAccess(pathname + search);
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
