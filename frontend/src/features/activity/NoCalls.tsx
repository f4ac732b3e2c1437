import { IconChartBar } from "@tabler/icons-react";
import { EmptyState } from "@/components/EmptyState";
import { isFiltered, useCallSearch } from "./search";

export function NoCalls() {
  return isFiltered(useCallSearch()) ? (
    <EmptyState icon={IconChartBar} title="No calls match">
      A filter takes a whole name or email. Check the spelling, or choose a longer period.
    </EmptyState>
  ) : (
    <EmptyState icon={IconChartBar} title="No calls in this period">
      Calls through the gateway appear here, refused ones included. A direct server's calls do not pass it.
    </EmptyState>
  );
}
