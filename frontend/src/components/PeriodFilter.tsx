import { Text, TextInput } from "@mantine/core";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useTypedParam } from "@/hooks/useTypedParam";
import { startOfDay } from "@/lib/days";

/** The days that the URL names, as the API takes them. Both are included, as people expect of dates. */
export function usePeriod() {
  const [first] = useSearchParam("since");
  const [last] = useSearchParam("until");
  return { since: startOfDay(first), until: startOfDay(last, 1) };
}

/** Narrows a list to some days. */
export function PeriodFilter() {
  return (
    <>
      <DayFilter param="since" label="Since" />
      <DayFilter param="until" label="Until" />
    </>
  );
}

function DayFilter({ param, label }: { param: string; label: string }) {
  return (
    <TextInput
      type="date"
      aria-label={label}
      leftSection={
        <Text size="sm" c="dimmed">
          {label}
        </Text>
      }
      leftSectionWidth={52}
      w={175}
      {...useTypedParam(param)}
    />
  );
}
