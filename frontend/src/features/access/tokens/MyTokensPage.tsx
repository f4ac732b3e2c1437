import { useMe } from "@/api/queries";
import { TokenTable } from "./TokenTable";

export function MyTokensPage() {
  return <TokenTable owner={useMe()} />;
}
