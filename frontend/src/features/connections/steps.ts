import { updateServer } from "@/api/servers";
import type { Schema } from "@/api/types";
import type { ConnectRequest } from "@/lib/connecting";
import { displacedByOAuth, needsSignIn, withOAuth } from "@/lib/oauth";
import { serverOf, startSignIn, testTarget } from "./target";

/** Where the way to a provider stops: at a test that asked for no sign-in, at a review, or ready to leave. */
interface Stop {
  server?: Schema<"Server">;
  result?: Schema<"TestResult">;
  toReview?: Schema<"Server">;
  attempt?: Schema<"ConnectAttempt">;
}

/** Does all that a request takes and that needs no answer from the user. It can be run again after any stop. */
export async function advance({ target, turnOn }: ConnectRequest, mayTrust: boolean): Promise<Stop> {
  if (!turnOn) return { attempt: await startSignIn(target) };
  let server = await serverOf(target);
  if (!server.oauth) {
    if (turnOn === "ifAsked") {
      const result = await testTarget(target);
      if (result.code === "address_blocked" && mayTrust && !server.trusted) return { toReview: server };
      if (result.code !== "oauth_required" || displacedByOAuth(server).length > 0) return { server, result };
    }
    server = await updateServer(server, withOAuth(server));
  }
  // One that is trusted only for its private address has just lost that too.
  if (mayTrust && !server.trusted && (server.needsTrust || server.trust)) return { toReview: server };
  return needsSignIn(server) ? { attempt: await startSignIn(target) } : { server, result: await testTarget(target) };
}
