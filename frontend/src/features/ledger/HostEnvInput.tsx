import { Box, TextInput } from "@mantine/core";
import { Disclosure } from "@/components/Disclosure";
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
    <Box mt="md">
      <Disclosure summary="Check for another execution host" filled={!!hostEnv}>
        <TextInput
          label="Variables on another host"
          description="List the names that are set there, and press Enter. Direct servers are judged with them."
          placeholder="GITHUB_TOKEN, REGION"
          maw={560}
          defaultValue={hostEnv}
          onBlur={(event) => apply(event.currentTarget)}
          onKeyDown={(event) => event.key === "Enter" && apply(event.currentTarget)}
        />
      </Disclosure>
    </Box>
  );
}
