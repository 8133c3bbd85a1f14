import type { Outputs } from "../lib/api";
import { dollarFormat } from "../lib/format";

export type Report = Outputs["usage"]["mine"];
export type Row = Report["rows"][number];
export type Sum = Pick<Row, "input" | "output" | "cost">;

export const tokensOf = ({ input, output }: Sum): number => input + output;

export const sum = (rows: Sum[]): Sum => ({
  input: rows.reduce((total, row) => total + row.input, 0),
  output: rows.reduce((total, row) => total + row.output, 0),
  cost: rows.reduce((total, row) => total + row.cost, 0),
});

/** The largest first. */
export function sumBy(rows: Row[], field: "person" | "model" | "day"): [string, Sum][] {
  const sums = new Map<string, Sum>();
  for (const row of rows) sums.set(row[field], sum([row, sums.get(row[field]) ?? sum([])]));
  return [...sums].sort(([, a], [, b]) => tokensOf(b) - tokensOf(a));
}

const dollars = dollarFormat();

export const formatCost = (cost: number): string =>
  cost > 0 && cost < 0.01 ? `< ${dollars.format(0.01)}` : dollars.format(cost);
