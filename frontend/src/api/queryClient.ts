import { MutationCache, notifyManager, QueryCache, QueryClient } from "@tanstack/react-query";
import { api } from "./client";
import { hasStatus } from "./problem";
import { forgetRetries } from "./retries";

export const meQuery = api.queryOptions("get", "/me");

/** Any 401 makes the shell check the sign-in, and ask for a new one over the page. */
function checkSignIn(error: unknown) {
  if (hasStatus(error, 401)) void queryClient.invalidateQueries({ queryKey: meQuery.queryKey });
}

// A button must be busy before the browser hands it the next press, which comes ahead of any timer.
notifyManager.setScheduler(queueMicrotask);

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // Loadout often runs on the same machine, so the browser's idea of being offline says nothing.
    queries: { retry: false, staleTime: 2000, networkMode: "always" },
    mutations: { networkMode: "always", gcTime: 0 },
  },
  queryCache: new QueryCache({
    onError(error, query) {
      if (query.queryKey[1] !== "/me") checkSignIn(error);
    },
  }),
  mutationCache: new MutationCache({
    // One edit can change what any screen shows, so every write refreshes all that is on screen before it counts as done.
    async onSuccess(_data, _variables, _result, mutation) {
      if (mutation.meta?.refresh === false) return;
      forgetRetries();
      await queryClient.invalidateQueries();
    },
    async onError(error) {
      checkSignIn(error);
      if (hasStatus(error, 409) || hasStatus(error, 412)) await queryClient.invalidateQueries();
    },
  }),
});
