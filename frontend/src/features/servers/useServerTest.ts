import { useMutation } from "@tanstack/react-query";
import { useEnvironment } from "@/api/queries";
import { serversIn, testRef } from "@/api/servers";
import type { Schema } from "@/api/types";
import { useServerDenial } from "@/hooks/useServerDenial";
import { holds } from "@/lib/permissions";

/** A server's connection test. Someone who may only launch tests its name, where that stands for this server. */
export function useServerTest(server: Schema<"Server">, environment?: string) {
  const { project = "", name, enabled, readiness } = server;
  const deniedAsManager = useServerDenial(server);
  const place = useEnvironment(server.project, readiness?.environment).data;
  const asRef = deniedAsManager && place && holds(place, "tasks:create") && enabled && !readiness?.instead;
  const mutation = useMutation({
    mutationFn: (_subject: string) =>
      asRef ? testRef(project, place.name, name) : serversIn(server).test(name, environment),
  });
  // A result says nothing about another environment, or a definition that has since been edited or trusted.
  const subject = [server.digest, server.trusted, environment].join();
  const unreviewed = server.transport === "stdio" && !server.trusted;
  return {
    test: mutation.variables === subject ? mutation : { data: undefined, error: null, isPending: false },
    run: () => mutation.mutate(subject),
    denied:
      (asRef ? undefined : deniedAsManager) ??
      (unreviewed ? "An untrusted command is never run, not even for a test." : undefined),
  };
}
