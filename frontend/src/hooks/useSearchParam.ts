import { useSearchParams } from "react-router";

/** A filter or selection that lives in the URL, so that it can be linked to and survives a reload. */
export function useSearchParam<Value extends string = string>(name: string) {
  const [params, setParams] = useSearchParams();
  function set(value: string | null | undefined) {
    // The router's own copy lags behind when two are set at once.
    const next = new URLSearchParams(window.location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true, preventScrollReset: true });
  }
  return [(params.get(name) || undefined) as Value | undefined, set] as const;
}
