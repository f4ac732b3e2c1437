import { Select, TextInput } from "@mantine/core";
import { useProjects } from "@/api/queries";
import { useSearchParam } from "@/hooks/useSearchParam";
import { useTypedParam } from "@/hooks/useTypedParam";

interface Props {
  /** The parameter of the URL that holds the value. */
  param: string;
  label: string;
  width?: number;
}

interface SelectProps extends Props {
  options?: (string | { value: string; label: string })[];
  /** A parameter whose value makes sense only with this one's. */
  resets?: string;
}

/** Narrows a list to one of some values. */
export function SelectFilter({ param, label, width = 140, options = [], resets = "" }: SelectProps) {
  const [value, setValue] = useSearchParam(param);
  const [dependent, setDependent] = useSearchParam(resets);
  // A link can carry a value that is not on offer, and a filter that applies must show.
  const offered = options.some((option) => value === (typeof option === "string" ? option : option.value));
  return (
    <Select
      aria-label={label}
      placeholder={label}
      w={width}
      searchable={options.length > 8}
      clearable
      clearButtonProps={{ "aria-label": `Clear ${label.toLowerCase()}`, "aria-hidden": false, tabIndex: 0 }}
      comboboxProps={{ width: Math.max(width, 200), position: "bottom-start" }}
      limit={100}
      data={value && !offered ? [value, ...options] : options}
      value={value ?? null}
      onChange={(chosen) => {
        if (dependent) setDependent(undefined);
        setValue(chosen);
      }}
    />
  );
}

export function ProjectFilter() {
  const options = useProjects().data?.map(({ name }) => name);
  return <SelectFilter param="project" label="Project" options={options} resets="environment" />;
}

/** Narrows a list to a typed value. */
export function TextFilter({ param, label, width = 150 }: Props) {
  return <TextInput type="search" aria-label={label} placeholder={label} w={width} {...useTypedParam(param)} />;
}
