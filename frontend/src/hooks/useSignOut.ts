import { useMutation } from "@tanstack/react-query";
import { client } from "@/api/client";
import { hasStatus } from "@/api/problem";

/** Signs out, and shows the sign-in form at an address. */
export function useSignOut(address: string) {
  return useMutation({
    mutationFn: () =>
      client.POST("/auth/logout").catch((error) => {
        if (!hasStatus(error, 401)) throw error; // A sign-in that has expired is as good as ended.
      }),
    // Loading the page afresh leaves nothing of this user in memory.
    onSuccess: () => window.location.assign(address),
    meta: { refresh: false },
  });
}
