import { Button, Group, Stack } from "@mantine/core";
import { IconSearchOff } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { nextItems, type Reply } from "@/api/client";
import type { Page, PageQuery } from "@/api/types";
import { useSearchParam } from "@/hooks/useSearchParam";
import { DataTable, type TableProps } from "./DataTable";
import { EmptyState } from "./EmptyState";
import { Loaded } from "./Loaded";
import { ProblemNotice } from "./ProblemNotice";
import { SearchInput } from "./SearchInput";
import { Panel } from "./Section";

const pageSize = 50;

interface Props<Item> extends TableProps<Item> {
  /** Everything that `load` depends on, apart from its argument. */
  queryKey: unknown[];
  load: (query: PageQuery) => Reply<Page<Item>>;
  /** Shown while there is nothing yet. */
  empty: ReactNode;
  /** Controls beside the search field. */
  filters?: ReactNode;
  /** Says that one of those filters is set, so that an empty list means no match. */
  filtered?: boolean;
  /** Controls at the far end of the search row. */
  actions?: ReactNode;
  searchable?: boolean;
}

/** A list from the API, searched through the URL and loaded a page at a time, in each of its four states. */
export function PagedTable<Item>({
  queryKey,
  load,
  empty,
  filters,
  filtered,
  actions,
  searchable = true,
  ...table
}: Props<Item>) {
  const [search, setSearch] = useSearchParam("q");
  const q = searchable ? search : undefined;
  const list = useInfiniteQuery({
    queryKey: ["paged", table.noun, ...queryKey, q],
    queryFn: ({ pageParam, signal }) => nextItems(load, { q, cursor: pageParam, limit: pageSize }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
  });
  const clear = q && (
    <Button variant="default" size="xs" onClick={() => setSearch(undefined)}>
      Clear search
    </Button>
  );
  const noMatch = (
    <EmptyState icon={IconSearchOff} title={`No ${table.noun} match`} action={clear}>
      Check the spelling, or widen the search.
    </EmptyState>
  );
  return (
    <Stack gap="sm">
      {(searchable || filters || actions) && (
        <Group gap="xs">
          {searchable && <SearchInput label={`Search ${table.noun}`} />}
          {filters}
          <Group gap="xs" ml="auto">
            {actions}
          </Group>
        </Group>
      )}
      <div aria-busy={list.isPlaceholderData}>
        <Loaded query={list}>
          {(items) =>
            items.length > 0 ? (
              <DataTable items={items} atFirst={Infinity} {...table} />
            ) : (
              <Panel>{q || filtered ? noMatch : empty}</Panel>
            )
          }
        </Loaded>
      </div>
      {list.data && <ProblemNotice error={list.error} />}
      {list.hasNextPage && (
        <Button variant="default" mx="auto" loading={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Stack>
  );
}
