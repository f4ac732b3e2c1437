import { SelectFilter, TextFilter } from "../Filters";
import { outcomes } from "./columns";
import { errorOutcomes } from "./series";

const outcomeOptions = [
  { value: errorOutcomes, label: "Any error" },
  ...Object.entries(outcomes).map(([value, { label }]) => ({ value, label })),
];

/** Narrows calls by the URL's `server`, `tool` and `outcome`. */
export function CallFilters() {
  return (
    <>
      <TextFilter param="server" label="Server" width={130} />
      <TextFilter param="tool" label="Tool" />
      <SelectFilter param="outcome" label="Outcome" options={outcomeOptions} />
    </>
  );
}
