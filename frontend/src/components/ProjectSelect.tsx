import { Select, type SelectProps } from "@mantine/core";
import { useProjects } from "@/api/queries";

/** Chooses among the user's projects, of which there may be thousands. `none` is the label of the choice "". */
export function ProjectSelect({ none, ...select }: SelectProps & { none?: string }) {
  const names = useProjects().data?.map(({ name }) => name) ?? [];
  return (
    <Select
      searchable
      limit={50}
      nothingFoundMessage="No project matches"
      data={none ? [{ value: "", label: none }, ...names] : names}
      onFocus={(event) => event.currentTarget.select()}
      {...select}
    />
  );
}
