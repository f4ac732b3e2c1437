import { Select } from "@mantine/core";
import { DateInput } from "@/components/DateInput";
import { useSearchParam } from "@/hooks/useSearchParam";
import { localMinute, momentOf } from "@/lib/days";
import { periods, queryOf, useCallSearch } from "./search";

const custom = "custom";
const options = [
  ...Object.entries(periods).map(([value, { label }]) => ({ value, label })),
  { value: custom, label: "Between two times" },
];

export function PeriodPicker() {
  const search = useCallSearch();
  const [, setPeriod] = useSearchParam("period");
  const [, setSince] = useSearchParam("since");
  const [, setUntil] = useSearchParam("until");
  function choose(period: string | null) {
    const isCustom = period === custom;
    setSince(isCustom ? momentOf(localMinute(queryOf(search).since)) : undefined);
    setUntil(undefined);
    setPeriod(isCustom ? undefined : period);
  }
  return (
    <>
      <Select aria-label="Period" w={175} data={options} value={search.period ?? custom} onChange={choose} />
      {!search.period && (
        <>
          <Bound param="since" label="Since" />
          <Bound param="until" label="Until" />
        </>
      )}
    </>
  );
}

function Bound({ param, label }: { param: string; label: string }) {
  const [value, setValue] = useSearchParam(param);
  return (
    <DateInput
      withTime
      label={label}
      value={localMinute(value)}
      onChange={(typed) => momentOf(typed) && setValue(momentOf(typed))}
    />
  );
}
