import { Button, Skeleton, Stack } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { problemOf } from "@/api/problem";
import { EmptyState } from "./EmptyState";
import { ProblemNotice } from "./ProblemNotice";

export function Loading() {
  return (
    <Stack role="status" aria-label="Loading" aria-busy gap="md" py="md">
      {["40%", "85%", "65%"].map((width) => (
        <Skeleton key={width} h={14} w={width} />
      ))}
    </Stack>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Shows a query's data, or that it is loading or has failed. A failed refresh leaves the data, and any open form, in place. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  const problem = problemOf(query.error);
  if (problem?.status === 403 || problem?.status === 404) {
    return (
      <EmptyState icon={IconLock} title={problem.status === 403 ? "You cannot see this" : "Not found"}>
        {problem.detail}
      </EmptyState>
    );
  }
  const retry = (
    <Button size="xs" variant="default" onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return <ProblemNotice error={query.error} action={retry} />;
}
