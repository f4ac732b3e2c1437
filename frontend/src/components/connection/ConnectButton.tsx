import type { ButtonProps } from "@mantine/core";
import { useEnvironments, useMe } from "@/api/queries";
import { ActionButton } from "@/components/ActionButton";
import { type ConnectTarget, connecting } from "@/lib/connecting";
import { denial, managedWith } from "@/lib/permissions";

/** Why the user may not connect to a target, or undefined if they may. */
export function useConnectDenial({ project, environment, home }: ConnectTarget, shared = false): string | undefined {
  const me = useMe();
  const place = useEnvironments(project).data?.find(({ name }) => name === (environment || "default"));
  if (shared) return denial(place, "environments:secrets");
  return denial(project ? place : me, "tasks:create", managedWith[home?.scope ?? "project"]);
}

interface Props extends ButtonProps {
  target: ConnectTarget;
  /** Whether the account is the environment's. */
  shared?: boolean;
  onConnect?: () => void;
}

export function ConnectButton({ target, shared, onConnect, children = "Connect", ...button }: Props) {
  function connect() {
    onConnect?.();
    connecting.begin({ target });
  }
  return (
    <ActionButton size="xs" denied={useConnectDenial(target, shared)} onClick={connect} {...button}>
      {children}
    </ActionButton>
  );
}
