import { useQuery } from "@tanstack/react-query";
import { allPages } from "@/api/client";
import { listSecrets } from "@/api/secrets";
import type { Schema } from "@/api/types";
import { Dialog } from "@/components/Dialog";
import { SecretDialog } from "@/components/secret/SecretDialog";
import { WhoCan } from "@/components/WhoCan";
import { sameName } from "@/lib/names";
import { holds } from "@/lib/permissions";
import { PersonalDialog } from "./PersonalDialog";

interface Props {
  environment: Schema<"Environment">;
  name: string;
  onClose: () => void;
}

/** The remedy for a missing secret: a new secret or, if it exists with no shared value, the user's own value. */
export function MissingSecretDialog({ environment, name, onClose }: Props) {
  const place = { project: environment.project, environment: environment.name };
  const { data: found } = useQuery({
    queryKey: ["missing-secret", place, name],
    queryFn: () => allPages((page) => listSecrets(place, { ...page, q: name })),
    // Asked once, so that saving does not swap one dialog for the other.
    staleTime: "static",
    gcTime: 0,
  });
  const secret = found?.find((candidate) => sameName(candidate.name, name));
  if (!found) return null;
  if (secret && holds(environment, "tasks:create"))
    return <PersonalDialog place={place} secret={secret} onClose={onClose} />;
  if (holds(environment, "environments:secrets"))
    return <SecretDialog {...place} secret={secret} suggestedName={name} onClose={onClose} />;
  return (
    <Dialog title="A secret is missing" size={420} onClose={onClose}>
      <WhoCan permission="environments:secrets">{`add the secret ${name}`}</WhoCan>
    </Dialog>
  );
}
