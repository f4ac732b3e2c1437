import { Button } from "@mantine/core";
import { useLocation } from "react-router";
import { ProblemNotice } from "@/components/ProblemNotice";
import { useSignOut } from "@/hooks/useSignOut";

/** Signs out, and shows the sign-in form at the same address. */
export function SignOutButton({ label }: { label: string }) {
  const { pathname, search } = useLocation();
  const signOut = useSignOut(pathname + search);
  return (
    <>
      <ProblemNotice error={signOut.error} />
      <Button variant="subtle" color="gray" loading={signOut.isPending} onClick={() => signOut.mutate()}>
        {label}
      </Button>
    </>
  );
}
