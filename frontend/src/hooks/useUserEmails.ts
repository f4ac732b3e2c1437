import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api } from "@/api/client";
import { useMe } from "@/api/queries";
import { holds } from "@/lib/permissions";

/** Emails to suggest for what was typed. There are none for someone who may not list users. */
export function useUserEmails(typed: string): string[] {
  const [q] = useDebouncedValue(typed.trim(), 150);
  const { data } = api.useQuery(
    "get",
    "/users",
    { params: { query: { q, limit: 8 } } },
    { enabled: holds(useMe(), "users:manage"), placeholderData: keepPreviousData },
  );
  return data?.items.map(({ email }) => email) ?? [];
}
