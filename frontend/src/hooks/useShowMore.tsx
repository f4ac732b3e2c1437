import { Button } from "@mantine/core";
import { useState } from "react";
import { whole } from "@/lib/format";

/** The start of a long list, and the button that shows more of it. Drawing is what takes the time, not loading. */
export function useShowMore<Item>(items: Item[], atFirst = 50) {
  const [length, setLength] = useState(atFirst);
  const showMore = items.length > length && (
    <Button variant="default" size="xs" display="block" mx="auto" mt="sm" onClick={() => setLength(length + 100)}>
      Show more of {whole(items.length)}
    </Button>
  );
  return [items.slice(0, length), showMore] as const;
}
