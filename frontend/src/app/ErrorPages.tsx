import { Button } from "@mantine/core";
import { IconAlertTriangle, IconMapOff } from "@tabler/icons-react";
import { useRouteError } from "react-router";
import { EmptyState } from "@/components/EmptyState";
import { PageHeader } from "@/components/PageHeader";
import { LinkButton } from "@/components/PageLink";

export function HomeButton() {
  return <LinkButton to="/">Go to projects</LinkButton>;
}

export function NotFoundPage() {
  return (
    <>
      <PageHeader title="Page not found" />
      <EmptyState icon={IconMapOff} title="Nothing lives at this address" action={<HomeButton />} />
    </>
  );
}

export function CrashPage() {
  const reload = <Button onClick={() => window.location.reload()}>Reload</Button>;
  return (
    <EmptyState icon={IconAlertTriangle} title="This page could not be shown" action={reload}>
      If Loadout was upgraded while this tab was open, reloading mends it. {String(useRouteError())}
    </EmptyState>
  );
}
