import type { Amounts } from "@/server/maintenance/preview";
import { formatNames, plural } from "../lib/format";

const NOUNS: Record<Exclude<keyof Amounts, "archivedSessions">, string> = {
  deletedSessions: "session",
  transcripts: "earlier transcript",
  files: "old file",
  auditEvents: "audit event",
};

export const totalOf = (amounts: Amounts): number =>
  Object.values({ ...amounts }).reduce((sum, count) => sum + count, 0);

/** As in "3 sessions into archive files, and 2 old files for good". */
export function describeAmounts(amounts: Amounts): string {
  const { archivedSessions } = amounts;
  const forGood = (Object.keys(NOUNS) as (keyof typeof NOUNS)[])
    .filter((name) => amounts[name] > 0)
    .map((name) => plural(amounts[name], NOUNS[name]));
  const parts = [
    archivedSessions > 0 && `${plural(archivedSessions, "session")} into archive files`,
    forGood.length > 0 && `${formatNames(forGood)} for good`,
  ];
  return parts.filter(Boolean).join(", and ") || "nothing";
}
