import { Group } from "@mantine/core";
import { useSearchParam } from "@/hooks/useSearchParam";
import { startOfDay } from "@/lib/days";
import { DateInput } from "./DateInput";

/** The days that the URL names, as the API takes them. Both are included, as people expect of dates. */
export function usePeriod() {
  const [first] = useSearchParam("since");
  const [last] = useSearchParam("until");
  return { since: startOfDay(first), until: startOfDay(last, 1) };
}

/** Narrows a list to some days. */
export function PeriodFilter() {
  return (
    <Group gap="xs">
      <DayFilter param="since" label="Since" />
      <DayFilter param="until" label="Until" />
    </Group>
  );
}

function DayFilter({ param, label }: { param: string; label: string }) {
  const [day = "", setDay] = useSearchParam(param);
  return <DateInput label={label} value={day} onChange={setDay} />;
}
