import { Table, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
import { useShowMore } from "@/hooks/useShowMore";
import { useStacking } from "@/hooks/useStacking";
import classes from "./DataTable.module.css";
import { Panel } from "./Section";

export interface Column<Item> {
  header: string;
  cell: (item: Item) => ReactNode;
  width?: number | string;
  /** Heads the card that a row becomes where there is little room, in place of the first column. */
  leads?: boolean;
}

export interface TableProps<Item> {
  /** What the rows are, in the plural. */
  noun: string;
  columns: Column<Item>[];
  rowKey: (item: Item) => string;
  /** The buttons at the end of a row. */
  rowActions?: (item: Item) => ReactNode;
}

interface Props<Item> extends TableProps<Item> {
  items: Item[];
  /** How many rows it starts with. */
  atFirst?: number;
}

export function DataTable<Item>({ noun, items, atFirst, columns, rowKey, rowActions }: Props<Item>) {
  const [shown, showMore] = useShowMore(items, atFirst);
  const lead = columns.find(({ leads }) => leads) ?? columns[0];
  return (
    <div>
      <Panel ref={useStacking()} style={{ overflowX: "auto" }} pos="relative">
        <Table aria-label={noun} className={classes.table}>
          <Table.Thead bg="var(--sunken)">
            <Table.Tr>
              {columns.map(({ header, width }) => (
                <Table.Th key={header} w={width}>
                  {header}
                </Table.Th>
              ))}
              {rowActions && (
                <Table.Th w={1}>
                  <VisuallyHidden>Actions</VisuallyHidden>
                </Table.Th>
              )}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((item) => (
              <Table.Tr key={rowKey(item)}>
                {columns.map(({ header, cell }) => (
                  <Table.Td key={header} data-header={header} data-lead={header === lead?.header || undefined}>
                    {cell(item)}
                  </Table.Td>
                ))}
                {rowActions && (
                  <Table.Td>
                    <div className={classes.actions}>{rowActions(item)}</div>
                  </Table.Td>
                )}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Panel>
      {showMore}
    </div>
  );
}
