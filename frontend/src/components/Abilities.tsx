import { List } from "@mantine/core";
import { paths } from "@/lib/paths";
import { permissionMeanings } from "@/lib/permissionMeanings";
import type { Permission } from "@/lib/permissions";
import { Mono } from "./Mono";
import { PageLink } from "./PageLink";
import { Section } from "./Section";

interface Props {
  permissions: Permission[];
  place?: { project: string; environment: string };
}

function pagesFor(place: Props["place"]): Partial<Record<Permission, string>> {
  return {
    "tasks:view_any": paths.tasks(place),
    "tasks:revoke_any": paths.tasks(place),
    "tasks:create_for_others": paths.launch(place),
    "environments:secrets": place && paths.secrets(place.project, place.environment),
    "projects:delete": place && paths.projectSettings(place.project),
    "catalog:manage": "/mcps",
    "catalog:trust": "/mcps",
    "packages:manage": "/packages",
    "users:manage": "/access/users",
    "audit:view": "/audit",
  };
}

/** What the user's permissions are good for, on a page that has little else for them. */
export function Abilities({ permissions, place }: Props) {
  const pages = pagesFor(place);
  if (permissions.length === 0) return null;
  return (
    <Section title="What you can do">
      <List size="sm" spacing={4}>
        {permissions.map((permission) => {
          const [meaning, to] = [permissionMeanings[permission], pages[permission]];
          return (
            <List.Item key={permission}>
              {to ? <PageLink to={to}>{meaning}</PageLink> : meaning}
              {permission === "environments:build" && (
                <>
                  , with <Mono>loadout exec --build</Mono>
                </>
              )}
            </List.Item>
          );
        })}
      </List>
    </Section>
  );
}
