import { useParams } from "react-router";

/** The parameters that the page's own route guarantees. */
export function usePathParams<Name extends string>() {
  return useParams() as Record<Name, string>;
}
