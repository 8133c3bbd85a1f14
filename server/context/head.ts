import type { CompactionEntry, Ledger, LedgerItem, Quote } from "../core/entries";

const HEADINGS: Record<LedgerItem["kind"], string> = {
  identifier: "Identifiers, verbatim",
  file: "Files changed",
  failure: "Tool calls that failed",
};

const join = (parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

const list = (heading: string, lines: string[]): string | false =>
  lines.length > 0 && [`## ${heading}`, ...lines].join("\n");

export const ledgerLine = ({ value, setting }: LedgerItem): string =>
  setting ? `- ${value} (${setting})` : `- ${value}`;

export const pinLine = (pin: string): string => `- ${pin}`;

export const QUOTES_HEADING =
  "Earlier short messages, verbatim and oldest first. Any standing request in them still holds";

export const quoteLine = ({ author = "User", text }: Quote): string =>
  `- ${author}: ${text.replaceAll("\n", "\n  ")}`;

export function renderLedger({ pins, quotes = [], items, omitted }: Ledger): string {
  return join([
    list("Pinned facts", pins.map(pinLine)),
    list(QUOTES_HEADING, quotes.map(quoteLine)),
    ...Object.entries(HEADINGS).map(([kind, heading]) =>
      list(heading, items.filter((item) => item.kind === kind).map(ledgerLine)),
    ),
    omitted > 0 && `${omitted} more items did not fit. The recall tool finds them.`,
  ]);
}

export const PREFACE = "[Earlier messages, condensed. The recall tool has them word for word.]";

/** What the model reads in place of the compacted messages. The request in hand comes last. */
export interface Head {
  summary: string;
  ledger: string;
  request: string;
}

/** Pins come from the session, so that one takes effect at once and not at the next compaction. */
export function renderHead(boundary: CompactionEntry | null, pins: string[]): Head {
  const { summary, recentTurns, request, ledger = { items: [], omitted: 0 } } = boundary ?? {};
  return {
    summary: join([
      boundary !== null && PREFACE,
      summary,
      recentTurns && `## Last turns before the cut, shortened\n${recentTurns}`,
    ]),
    ledger: renderLedger({ ...ledger, pins }),
    request: request ? `## The request that the next messages work on\n${request}` : "",
  };
}

export const headText = (head: Head): string => join([head.summary, head.ledger, head.request]);
