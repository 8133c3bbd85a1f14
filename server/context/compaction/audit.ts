import type { CompactionConfig } from "../../config/agents";
import { foldForSearch } from "../../core/terms";
import { oneLine } from "../../core/text";

export const HEADINGS = ["Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks"];

export interface Gap {
  /** What is missing, as the summariser and the compaction's marker are told. */
  what: string;
  repair: string;
}

/** A plugin's summariser is always safeguarded. */
export const isSafeguarded = ({ mode, provider }: CompactionConfig): boolean =>
  mode === "safeguard" || provider !== undefined;

export const audits = (config: CompactionConfig): boolean =>
  isSafeguarded(config) && config.qualityGuard.enabled;

const QUOTED_LENGTH = 200;

const wordsOf = (text: string): string[] =>
  foldForSearch(text).match(/[\p{L}\p{N}]{4,}|[\p{Script=Han}\p{Script=Hangul}]+/gu) ?? [];

/** A summary rephrases, so a quarter of the request's longer words is taken as a mention. */
function mentions(summary: string, request: string): boolean {
  const said = new Set(wordsOf(summary));
  const asked = [...new Set(wordsOf(oneLine(request, QUOTED_LENGTH)))];
  return asked.filter((word) => said.has(word)).length >= asked.length / 4;
}

/** What a summary lacks, each with the text that code can add in its place. */
export function auditSummary(summary: string, latestRequest?: string): Gap[] {
  const gaps = HEADINGS.filter((heading) => !new RegExp(`^#+ *${heading}`, "im").test(summary)).map(
    (heading) => ({ what: `the heading "${heading}"`, repair: `## ${heading}\n(not given)` }),
  );
  if (latestRequest === undefined || mentions(summary, latestRequest)) return gaps;
  const repair = `The user's latest request was: ${oneLine(latestRequest, QUOTED_LENGTH)}`;
  return [...gaps, { what: "the user's latest request", repair }];
}
