import type { Breakdown } from "../context/breakdown";
import type { Outcome } from "../context/compaction/request";
import type { Config } from "../config/schema";
import type { Session } from "../core/session";
import { formatCount, formatTime } from "../core/text";
import { expiryOf } from "../access/incognito";
import { nextReset } from "../sessions/reset";

const lines = (...all: (string | false)[]): string => all.filter(Boolean).join("\n");

const usage = ({ total, window, windowSource }: Breakdown): string =>
  `${formatCount(total)} of ${formatCount(window)} tokens (${Math.round((100 * total) / window)}%; window ${windowSource})`;

export function statusReport(config: Config, session: Session, context: Breakdown): string {
  const [reset, expiry] = [nextReset(config, session), expiryOf(config, session)];
  return lines(
    `Model: ${context.model}`,
    `Context: ${usage(context)}`,
    `🧹 Compactions: ${session.compactionCount}`,
    `Verbose: ${session.verbose ? "on" : "off"} · Queue: ${session.queueMode ?? config.messages.queue.mode} · Pins: ${session.pins.length}`,
    `Next reset: ${reset === null ? "none" : formatTime(reset)}`,
    expiry !== null && `Incognito: ends ${formatTime(expiry)} if idle`,
  );
}

export const contextReport = (context: Breakdown): string =>
  lines(
    `Context: ${usage(context)}`,
    `System prompt: ${formatCount(context.system)} tokens`,
    ...context.systemParts.map(({ name, tokens }) => `- ${name}: ${formatCount(tokens)}`),
    `Tools: ${formatCount(context.tools)} (${context.toolNames.join(", ")})`,
    `Summary: ${formatCount(context.summary)}`,
    `Ledger: ${formatCount(context.ledger)}`,
    `Recent messages: ${formatCount(context.messages)}`,
  );

export function compactionReport({ status, tokensBefore, tokensAfter, reason }: Outcome): string {
  const sizes = `${formatCount(tokensBefore)} → ${formatCount(tokensAfter)} tokens`;
  const intact = status === "failed" ? " The history is intact." : "";
  return `Compaction ${status}: ${sizes}.${reason ? ` ${reason}` : ""}${intact}`;
}

export const pinsReport = (pins: string[]): string =>
  pins.length === 0
    ? "Nothing is pinned. /pin <fact> keeps a fact through every compaction."
    : lines("Pinned:", ...pins.map((pin, i) => `${i + 1}. ${pin}`));
