// Before each recorded reply, Tacet makes the request that would have asked for it, to a scripted
// model that counts with the o200k tokenizer.
import { countTokens } from "gpt-tokenizer";
import { usualPrincipals } from "../server/access/principals";
import { ReplyStream } from "../server/runtimes/reply-stream";
import { Step } from "../server/runtimes/step";
import { TurnRecorder } from "../server/runtimes/turns/recorder";
import { TurnHistory } from "../server/runtimes/turn-history";
import { emptyActive } from "../server/context/history";
import { type Message, fullTextOf, leavesOf, textOf, toolCallsOf } from "../server/core/messages";
import { startHarness } from "../tests/support/harness";
import { prose, settled, summaryWith } from "../tests/support/long-chat";

const [CACHE_READ, CACHE_WRITE] = [0.1, 1.25];

const counted = new Map<string, number>();
const count = (text: string) =>
  text.split("\n").reduce((sum, line) => {
    if (!counted.has(line)) counted.set(line, countTokens(`${line}\n`));
    return sum + counted.get(line);
  }, 0);

/** A rule of its own, so that the ledger does not mark its own work: a word with a digit or a slash. */
const identifiersIn = (text: string) =>
  (text.match(/\w[\w./@-]{3,}\w/g) ?? []).filter((word) => /[\d/]|^[A-Z]{6}$/.test(word));

/** The part of a request that repeats the one before, message by message, is read from the cache. */
function inputCost(request, previous) {
  const [now, before] = [request, previous].map((r) =>
    r?.body.messages.map((m) => JSON.stringify(m)),
  );
  const differs = now.findIndex((message, i) => message !== before?.[i]);
  const fresh = request.messages
    .slice(differs - 1)
    .map(({ text, toolCalls = [] }) =>
      [text, ...toolCalls.map((c) => `${c.name} ${JSON.stringify(c.arguments)}`)].join("\n"),
    );
  const written = differs === 0 ? request.tokens : differs < 0 ? 0 : count(fresh.join("\n"));
  return CACHE_WRITE * written + CACHE_READ * (request.tokens - written);
}

export async function replay(messages: Message[], window: number, mode = "off") {
  const defaults = { contextPruning: { mode }, compaction: { memoryFlush: { enabled: false } } };
  const t = await startHarness({
    window,
    config: { agents: { defaults } },
    model: { countTokens: count, record: false },
  });
  const { gateway } = t;
  const key = await (await t.person("ana")).thread();
  const history = new TurnHistory(gateway, emptyActive(await gateway.sessions.load(key)));
  const { signal } = new AbortController();
  const principals = usualPrincipals(history.session);
  const recorder = new TurnRecorder({ startedAt: 0, queuedMs: 0 });
  const turn = { history, principals, signal, recorder, stream: new ReplyStream(() => {}) };
  const totals = { requests: 0, cost: 0, used: 0, inContext: 0, recalled: 0 };
  const seen = new Set<string>();
  let request;

  t.model.script((next) => {
    totals.cost += next.isSummary ? next.tokens : inputCost(next, request);
    if (next.isSummary) return summaryWith(prose(Math.min(600, next.maxTokens / 4)));
    request = next;
    totals.requests++;
  });

  async function lookUp(message: Message, { preamble }) {
    const used = new Set(toolCallsOf(message).flatMap(leavesOf).flatMap(identifiersIn));
    const grant = await gateway.access.grant(history.session, principals);
    const recall = preamble.tools.find(({ name }) => name === "recall");
    for (const query of [...used].filter((identifier) => seen.has(identifier))) {
      totals.used++;
      if (request.text.includes(query)) totals.inContext++;
      else if (
        textOf(
          await recall.run({ query }, { session: history.session, grant, signal, window }),
        ).includes(query)
      ) {
        totals.recalled++;
      }
    }
  }

  let target = await gateway.contexts.target(history.session, principals);
  for (let message of messages) {
    if (message.role === "assistant") {
      const answer = await new Step(
        gateway,
        turn,
        { ref: "test/main", isLast: true },
        gateway.calls,
      ).run();
      target = answer.target;
      await lookUp(message, target);
      message = { ...answer.reply, content: message.content, stopReason: message.stopReason };
      await settled(t, key);
    }
    await history.add(message, target);
    await history.refresh();
    for (const identifier of identifiersIn(
      [fullTextOf(message), ...toolCallsOf(message).flatMap(leavesOf)].join("\n"),
    ))
      seen.add(identifier);
  }

  const rejected = t.logs.filter((line) => line.includes("model call failed")).length;
  await t.close();
  return { ...totals, rejected, compactions: history.session.compactionCount };
}
