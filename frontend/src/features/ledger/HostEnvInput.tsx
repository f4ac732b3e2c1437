import { TextInput, Tooltip } from "@mantine/core";
import { useSearchParam } from "@/hooks/useSearchParam";

/** Shows the ledger as another execution host would see it. */
export function HostEnvInput() {
  const [hostEnv, setHostEnv] = useSearchParam("hostEnv");
  const apply = ({ value }: HTMLInputElement) =>
    setHostEnv(
      value
        .split(/[\s,]+/)
        .filter(Boolean)
        .join(","),
    );
  return (
    <Tooltip label="To judge direct servers for another host, list the variables that are set there and press Enter.">
      <TextInput
        aria-label="Variables on another host"
        placeholder="Another host's variables"
        w={200}
        defaultValue={hostEnv}
        onBlur={(event) => apply(event.currentTarget)}
        onKeyDown={(event) => event.key === "Enter" && apply(event.currentTarget)}
      />
    </Tooltip>
  );
}
