import clsx from "clsx";
import type { ReactNode } from "react";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** For the header and the cells alike, such as `text-right` or `max-sm:hidden`. */
  className?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
}

export function Table<Row>({ label, columns, rows, rowKey }: Props<Row>): ReactNode {
  return (
    <div
      role="region"
      aria-label={label}
      tabIndex={0}
      className="relative overflow-x-auto rounded-xl border bg-raised"
    >
      <table className="w-full text-left text-sm tabular-nums">
        <thead className="text-xs whitespace-nowrap text-soft">
          <tr>
            {columns.map(({ header, className }) => (
              <th key={header} className={clsx("px-3 py-2.5 font-medium first:pl-4", className)}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} className="relative border-t hover:bg-wash/50">
              {columns.map(({ header, cell, className }) => (
                <td key={header} className={clsx("px-3 py-2.5 first:pl-4", className)}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
