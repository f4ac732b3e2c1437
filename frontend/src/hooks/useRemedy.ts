import { useQuery } from "@tanstack/react-query";
import { useEnvironments, useMe, useProjects } from "@/api/queries";
import { secretsQuery } from "@/api/secrets";
import type { Schema } from "@/api/types";
import { sameName } from "@/lib/names";
import { holds, isInstallationWide } from "@/lib/permissions";
import { type RefContext, remedyOf } from "@/lib/remedies";

/** A reason's remedy, and whether the user may apply it. It is undefined until that is known. */
export function useRemedy(reason: Schema<"Reason">, context: RefContext) {
  const me = useMe();
  // A task can outlive its project or environment, so they are looked for and not asked for.
  const project = useProjects().data?.find(({ name }) => name === context.project);
  const environment = useEnvironments(project?.name).data?.find(({ name }) => name === context.environment);

  const onlyOwnValue =
    remedyOf(reason, context).permission === "environments:secrets" &&
    !holds(environment, "environments:secrets") &&
    holds(environment, "tasks:create");
  const secrets = useQuery({ ...secretsQuery(context.project, [context.environment]), enabled: onlyOwnValue });
  if (!environment || secrets.isLoading) return undefined;

  const isSubject = ({ name }: Schema<"Secret">) => sameName(name, reason.subject);
  const remedy = remedyOf(reason, context, onlyOwnValue ? secrets.data?.find(isSubject) : undefined);
  const { permission } = remedy;
  const place = permission === "projects:admin" ? project : environment;
  return { ...remedy, allowed: holds(isInstallationWide(permission) ? me : place, permission) };
}
