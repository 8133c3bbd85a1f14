import clsx from "clsx";
import type { ReactNode } from "react";
import type { Usage } from "@/server/core/messages";
import type { Outputs } from "../lib/api";
import { dollarFormat, formatCount, formatElapsed, formatPercent } from "../lib/format";
import { t } from "../lib/i18n";
import { noteOf } from "./notes";
import { Facts } from "../ui/stat";
import { Callout } from "../ui/states";

export type Timeline = NonNullable<Outputs["chat"]["turn"]>;
type Span = Timeline["spans"][number];
type Call = Extract<Span, { type: "model" }>;

export const callsOf = ({ spans }: Timeline): Call[] =>
  spans.filter((span) => span.type === "model");

const dollars = dollarFormat({ maximumSignificantDigits: 3 });

function formatSpan(ms: number): string {
  if (ms < 1000) return t("{ms} ms", { ms });
  return ms < 120_000 ? t("{seconds, number, ::.0} s", { seconds: ms / 1000 }) : formatElapsed(ms);
}

const inputOf = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;

function totalsOf(turn: Timeline): Record<string, string> {
  const calls = callsOf(turn);
  const total = (figure: (usage: Usage) => number): number =>
    calls.reduce((sum, { usage }) => sum + (usage ? figure(usage) : 0), 0);
  const cost = calls.reduce((sum, call) => sum + (call.cost ?? 0), 0);
  const first = calls.find(({ firstTokenMs }) => firstTokenMs !== undefined);
  const input = total(inputOf);
  return {
    [t("Time")]: formatSpan(turn.queuedMs + turn.ms),
    [t("First token")]: first
      ? formatSpan(turn.queuedMs + first.at + (first.firstTokenMs ?? 0))
      : t("None"),
    [t("Tokens in / out")]: `${formatCount(input)} / ${formatCount(total(({ output }) => output))}`,
    [t("From cache")]: formatPercent((100 * total(({ cacheRead }) => cacheRead)) / (input || 1)),
    [t("Cost")]: cost > 0 ? dollars.format(cost) : input > 0 ? t("No price") : t("None"),
  };
}

interface Row {
  label: string;
  notes?: (string | false | undefined)[];
  at: number;
  ms: number;
  failed?: boolean;
  isCall?: boolean;
}

function callRow(call: Call, calls: Call[]): Row {
  const { at, ms, model, firstTokenMs, usage, cost, failure, stopReason } = call;
  const index = calls.indexOf(call);
  const before = calls[index - 1];
  const notes = [
    before?.failure && (before.model === model ? t("retry") : t("fallback")),
    failure && t("failed: {cause}", { cause: noteOf(failure) }),
    stopReason === "aborted" && t("stopped"),
    stopReason === "length" && t("cut off at the output limit"),
    firstTokenMs !== undefined &&
      t("first token after {firstTokenMs}", { firstTokenMs: formatSpan(firstTokenMs) }),
    usage &&
      t("{usage, number} in, {output, number} out", {
        usage: inputOf(usage),
        output: usage.output,
      }),
    !!usage?.cacheRead && t("{cacheRead, number} from cache", { cacheRead: usage.cacheRead }),
    !!cost && dollars.format(cost),
  ];
  return {
    at,
    ms,
    notes,
    label: t("Call {index}: {model}", { index: index + 1, model }),
    failed: !!failure,
    isCall: true,
  };
}

const WAITS = {
  approval: t("Waiting for approval"),
  compaction: t("Waiting for compaction"),
  "background compaction": t("Compaction in the background"),
  "context engine": t("Context engine"),
  recall: t("Recall from other threads"),
};

function rowOf(span: Span, calls: Call[]): Row {
  if (span.type === "model") return callRow(span, calls);
  if (span.type !== "tool")
    return { ...span, label: WAITS[span.type], notes: [span.outcome && noteOf(span.outcome)] };
  return {
    ...span,
    label: t("Tool: {name}", { name: span.name }),
    notes: [span.failed && t("failed")],
  };
}

export function TimelineView({ turn }: { turn: Timeline }): ReactNode {
  const { queuedMs, resumed } = turn;
  const calls = callsOf(turn);
  const queue: Row = {
    label: resumed ? t("Before the restart") : t("Queue"),
    at: -queuedMs,
    ms: queuedMs,
  };
  const rows = [queue, ...turn.spans.map((span) => rowOf(span, calls))];
  const share = (ms: number): string => `${(100 * ms) / (queuedMs + turn.ms || 1)}%`;
  return (
    <>
      <Facts facts={totalsOf(turn)} />
      {resumed && (
        <Callout>
          {t("The gateway restarted during this turn. Only what followed is recorded.")}
        </Callout>
      )}
      <ol
        aria-label={t("Timeline")}
        tabIndex={0}
        className="max-h-80 space-y-3 overflow-y-auto text-sm"
      >
        {rows.map(({ label, notes = [], at, ms, failed, isCall }, index) => (
          <li key={index}>
            <div className="flex items-baseline gap-3">
              <p className="min-w-0 flex-1 wrap-anywhere">
                <span className="mr-2 font-medium">{label}</span>{" "}
                <span className="text-xs text-soft">{notes.filter(Boolean).join(" · ")}</span>
              </p>
              <span className="text-xs text-soft tabular-nums">{formatSpan(ms)}</span>
            </div>
            <div aria-hidden className="mt-1 h-1.5 overflow-hidden rounded-full bg-wash">
              <div
                className={clsx(
                  "h-full min-w-1 rounded-full",
                  failed ? "bg-danger" : isCall ? "bg-accent" : "bg-soft",
                )}
                style={{ marginLeft: share(queuedMs + at), width: share(ms) }}
              />
            </div>
          </li>
        ))}
      </ol>
    </>
  );
}
