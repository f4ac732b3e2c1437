import { Anchor, ColorSwatch, Group } from "@mantine/core";
import { Link } from "react-router";
import { errorOutcomes, type Mark, type Measure, type Series } from "@/components/calls/series";
import { type Column, DataTable } from "@/components/DataTable";
import { duration, whole } from "@/lib/format";

type Row = Series & Record<Measure, number>;

interface Props {
  /** What each series is. */
  title: string;
  series: Row[];
  pathOf: (mark: Partial<Mark>) => string;
}

/** The charts' legend, with each series' sums. */
export function SeriesTable({ title, series, pathOf }: Props) {
  const linked = ({ name, label }: Row, amount: number, noun: string, outcome?: string) =>
    name && amount > 0 ? (
      <Anchor component={Link} to={pathOf({ name, outcome })} aria-label={`${noun} of ${label}: ${whole(amount)}`}>
        {whole(amount)}
      </Anchor>
    ) : (
      whole(amount)
    );
  const columns: Column<Row>[] = [
    {
      header: title,
      cell: ({ label, color }) => (
        <Group gap="xs" wrap="nowrap" style={{ overflowWrap: "anywhere" }}>
          <ColorSwatch color={color} size={10} radius={3} withShadow={false} />
          {label}
        </Group>
      ),
    },
    { header: "Calls", width: "16%", cell: (row) => linked(row, row.calls, "Calls") },
    { header: "Errors", width: "16%", cell: (row) => linked(row, row.errors, "Errors", errorOutcomes) },
    {
      header: "Latency",
      width: "16%",
      cell: ({ meanDurationMs }) => <span style={{ whiteSpace: "nowrap" }}>{duration(meanDurationMs)}</span>,
    },
  ];
  return <DataTable noun="totals" items={series} columns={columns} rowKey={({ color }) => color} />;
}
