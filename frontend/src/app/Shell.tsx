import { Anchor, Burger, Button } from "@mantine/core";
import { useState } from "react";
import {
  Link,
  NavLink,
  Outlet,
  ScrollRestoration,
  useLocation,
  useMatches,
  useNavigate,
  useNavigation,
  useParams,
} from "react-router";
import { Logo } from "@/components/Logo";
import { IfMayOpen } from "@/components/PageLink";
import { ProjectSelect } from "@/components/ProjectSelect";
import { useCurrentProject } from "@/hooks/useCurrentProject";
import { paths } from "@/lib/paths";
import { AccountMenu } from "./AccountMenu";
import { Connecting } from "./Connecting";
import { homeEntries, type NavEntry, platformEntries, projectEntries } from "./navigation";
import { PageGate } from "./PageGate";
import { SavePrompts } from "./SavePrompts";
import classes from "./Shell.module.css";

export function Shell() {
  const { pathname } = useLocation();
  const [menuOpenedAt, setMenuOpenedAt] = useState<string>();
  const opened = menuOpenedAt === pathname;
  const wide = useMatches().some(({ handle }) => (handle as { wide?: boolean } | undefined)?.wide);
  const loading = useNavigation().state === "loading";
  const project = useCurrentProject();
  const params = useParams();
  const navigate = useNavigate();
  return (
    <div className={classes.shell}>
      {loading && <div className={classes.progress} />}
      <header className={classes.sidebar}>
        <Button className={classes.skip} onClick={() => document.querySelector("main")?.focus()}>
          Skip to content
        </Button>
        <div className={classes.bar}>
          <Anchor component={Link} to="/" underline="never">
            <Logo />
          </Anchor>
          <Burger
            hiddenFrom="md"
            size="sm"
            aria-label="Menu"
            aria-expanded={opened}
            opened={opened}
            onClick={() => setMenuOpenedAt(opened ? undefined : pathname)}
          />
        </div>
        <div className={classes.menu} data-opened={opened || undefined}>
          <nav aria-label="Home">
            <Links entries={homeEntries} />
          </nav>
          {project && (
            <nav aria-label="Project">
              <div className={classes.heading}>Project</div>
              <ProjectSelect
                aria-label="Switch project"
                mb={6}
                styles={{ input: { fontWeight: 550 } }}
                value={project}
                onOptionSubmit={(name) => navigate(paths.project(name))}
              />
              <Links entries={projectEntries(project)} />
            </nav>
          )}
          <nav aria-label="Platform">
            <div className={classes.heading}>Platform</div>
            <Links entries={platformEntries} />
          </nav>
          <AccountMenu />
        </div>
      </header>
      <main className={classes.main} data-wide={wide || undefined} tabIndex={-1}>
        {/* The key keeps a half-filled form from following the user to another project or environment. */}
        <PageGate key={`${params.project}/${params.environment}`}>
          <Outlet />
        </PageGate>
      </main>
      <Connecting />
      <SavePrompts />
      <ScrollRestoration />
    </div>
  );
}

function Links({ entries }: { entries: NavEntry[] }) {
  return entries.map(({ label, to, icon: Glyph }) => (
    <IfMayOpen key={to} to={to}>
      <NavLink to={to} className={classes.link}>
        <Glyph size={17} stroke={1.7} aria-hidden />
        {label}
      </NavLink>
    </IfMayOpen>
  ));
}
