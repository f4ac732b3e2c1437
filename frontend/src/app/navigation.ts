import {
  type Icon,
  IconApi,
  IconChartBar,
  IconFolders,
  IconHistory,
  IconListCheck,
  IconPlayerPlay,
  IconPlugConnected,
  IconRobot,
  IconSettings,
  IconShieldLock,
  IconSitemap,
  IconStack2,
  IconUsers,
} from "@tabler/icons-react";
import { paths } from "@/lib/paths";

export interface NavEntry {
  label: string;
  to: string;
  icon: Icon;
}

export const homeEntries: NavEntry[] = [
  { label: "Projects", to: "/", icon: IconFolders },
  { label: "Tasks", to: "/tasks", icon: IconPlayerPlay },
  { label: "Activity", to: paths.activity(), icon: IconChartBar },
];

export function projectEntries(project: string): NavEntry[] {
  return [
    { label: "Environments", to: `${paths.project(project)}/environments`, icon: IconStack2 },
    { label: "MCPs", to: paths.ledger(project), icon: IconListCheck },
    { label: "Members", to: `${paths.project(project)}/members`, icon: IconUsers },
    { label: "Settings", to: paths.projectSettings(project), icon: IconSettings },
  ];
}

export const platformEntries: NavEntry[] = [
  { label: "MCPs", to: "/mcps", icon: IconPlugConnected },
  { label: "Flow Studio", to: "/packages", icon: IconSitemap },
  { label: "Agent profiles", to: "/profiles", icon: IconRobot },
  { label: "Access", to: "/access", icon: IconShieldLock },
  { label: "Audit", to: "/audit", icon: IconHistory },
  { label: "API", to: "/api-docs", icon: IconApi },
];
