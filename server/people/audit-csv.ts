import { stringify } from "csv-stringify/sync";
import type { AuditRow } from "./audit";

/** A cell that a spreadsheet would take for a formula gets a leading apostrophe. */
export const toCsv = (events: AuditRow[], header: boolean): string =>
  stringify(
    events.map((event) => ({ ...event, time: new Date(event.at).toISOString() })),
    {
      columns: ["time", "actor", "action", "subject", "owner", "reason"],
      header,
      bom: header,
      escape_formulas: true,
      record_delimiter: "windows",
      quoted_match: /[\r\n;]/,
    },
  );
