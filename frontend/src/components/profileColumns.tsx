import type { Schema } from "@/api/types";
import { agentLabels } from "@/lib/labels";
import type { Column } from "./DataTable";
import { NameCell } from "./NameCell";

export const profileColumns: Column<Schema<"Profile">>[] = [
  { header: "Profile", cell: ({ name, description }) => <NameCell name={name}>{description}</NameCell> },
  { header: "Agent family", cell: ({ agent }) => agentLabels[agent] },
  { header: "Required", cell: ({ required }) => required?.join(", ") || "None" },
  { header: "Additional", cell: ({ additional }) => additional?.join(", ") || "None" },
];
