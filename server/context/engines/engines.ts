import { sumBy } from "es-toolkit";
import type { Access } from "../../access/access";
import type { Reach } from "../../access/reach";
import type { GetConfig } from "../../config/schema";
import type { StoredMessage } from "../../core/entries";
import { LIMITS } from "../../core/limits";
import type { Log } from "../../core/log";
import type { Principals } from "../../core/run";
import type { Session } from "../../core/session";
import type { PluginCalls } from "../../plugins/calls";
import type { ContextEngine, EngineMessage, Passage } from "../../plugins/context-engine";
import type { Plugins } from "../../plugins/plugins";
import { searchMessages } from "../../search/search";
import type { SessionStores } from "../../store/stores";
import { limitsOf } from "../budget";
import type { Plan } from "../compaction/plan";
import type { CompactionRequest } from "../compaction/request";
import { type Context, type Target, asKept, deriveContext } from "../derive";
import { withoutOmitted } from "../exclusions";
import { entriesOf, toGroups } from "../groups";
import type { ActiveHistory } from "../history";
import { selectionOf } from "../selection";
import { readAssembly, readCondensation, toEngineMessages } from "./messages";
import { fitQuotes, renderQuotes } from "./quotes";

const KIND = "context engine";
const MOST_SEARCHES = 8;
const HITS = 10;

/** A request, with what it was derived for. */
export interface Assembled {
  target: Target;
  context: Context;
}

interface Asking {
  active: ActiveHistory;
  principals: Principals;
  signal: AbortSignal;
}

/** What the model is to answer: the newest user message, whole, and the newest step. */
function withTurnInHand(entries: StoredMessage[], passages: Passage[]): Passage[] {
  const asked = entries.filter(({ message }) => message.role === "user").slice(-1);
  const step = toGroups(entries).slice(-1).flatMap(entriesOf);
  const whole = ({ id }: StoredMessage): Passage => ({ id });
  // Of two passages of one message, the later counts.
  return [...step.map(whole), ...passages, ...asked.map(whole)];
}

interface Dependencies {
  config: GetConfig;
  log: Log;
  stores: SessionStores;
  access: Access;
  reach: Reach;
  plugins: Plugins;
  pluginCalls: PluginCalls;
}

/**
 * Asks a session's context engine, and makes a request or a compaction's plan of its answer. The
 * built-in one chooses all that it is given, so no messages are copied in order to ask it.
 */
export class Engines {
  constructor(private readonly deps: Dependencies) {}

  /** Undefined where the built-in one answers. */
  pluginFor(session: Session): ContextEngine | undefined {
    const { config, plugins } = this.deps;
    return plugins.find(KIND, config().agents.defaults.contextEngine, session);
  }

  /** `whole` has all that is not condensed, and fits. Null if the engine gave no usable answer. */
  async assemble(
    engine: ContextEngine,
    whole: Assembled,
    { active, principals, signal }: Asking,
  ): Promise<Assembled | null> {
    const { config, pluginCalls } = this.deps;
    const { session } = active;
    const { model } = whole.target;
    const { ceiling } = limitsOf(model.window, config().agents.defaults.compaction);
    const limit = Math.max(ceiling, whole.context.tokens);
    const roomAfter = ({ tokens }: Context): number => Math.floor((limit - tokens) / model.rate);

    const entries = asKept(withoutOmitted(active), model);
    const found = new Map<string, StoredMessage>();
    const method = { kind: KIND, id: engine.id, method: "assemble" } as const;
    const answer = await pluginCalls.call(method, signal, async (signal) => {
      const messages = toEngineMessages(entries);
      const budget = sumBy(messages, ({ tokens }) => tokens) + roomAfter(whole.context);
      let searches = 0;
      const search = async (query: string): Promise<EngineMessage[]> => {
        if (signal.aborted || ++searches > MOST_SEARCHES) return [];
        const hits = await this.search(session, principals, query);
        for (const hit of hits) found.set(hit.id, hit);
        return toEngineMessages(hits);
      };
      const input = { sessionKey: session.key, model: model.ref, messages, budget, search, signal };
      return readAssembly(await engine.assemble(input));
    });
    if (!answer) return null;

    const derive = (target: Target): Assembled => ({
      target,
      context: deriveContext(active, target),
    });
    const selection = selectionOf(entries, withTurnInHand(entries, answer.messages));
    const selected = selection ? derive({ ...whole.target, selection }) : whole;
    for (const { id } of active.entries) found.delete(id);
    const earlier = [...found.values()];
    const passages = fitQuotes(earlier, answer.messages, roomAfter(selected.context));
    const quotes = { passages, text: renderQuotes(earlier, passages) };
    const quoted = quotes.text ? derive({ ...selected.target, quotes }) : selected;
    // A changed request is sized by estimate alone, which can put even a smaller one over the limit.
    return [quoted, selected].find(({ context }) => context.tokens <= limit) ?? whole;
  }

  /** The usual plan, as the engine would have it. `replan` makes one with a later cut. */
  async condense(
    active: ActiveHistory,
    { target, instructions }: CompactionRequest,
    { usual, replan }: { usual: Plan; replan: (keepFrom: number) => Plan },
    signal: AbortSignal,
  ): Promise<Plan> {
    const { session } = active;
    const engine = this.pluginFor(session);
    if (!engine) return usual;
    const recent = asKept({ ...active, boundary: null }, target.model).filter(
      ({ seq }) => seq >= usual.keepFrom,
    );
    const budget = Math.floor(usual.budget.summary / 3);
    const method = { kind: KIND, id: engine.id, method: "condense" } as const;
    const answer = await this.deps.pluginCalls.call(method, signal, async (signal) =>
      readCondensation(
        await engine.condense({
          sessionKey: session.key,
          budget,
          customInstructions: instructions,
          signal,
          messages: toEngineMessages(usual.span),
          recent: toEngineMessages(recent),
        }),
      ),
    );
    if (!answer) return usual;

    const first = recent.find(({ id }) => id === answer.keepFrom);
    const plan = first ? replan(first.seq) : usual;
    const selection = selectionOf(plan.span, answer.summarize);
    const quotes = renderQuotes(plan.span, fitQuotes(plan.span, answer.quote ?? [], budget));
    return { ...plan, engine: { id: engine.id, selection, quotes } };
  }

  /** It reaches what the `recall` tool does. An engine may not await it, so it must not reject. */
  private async search(
    session: Session,
    principals: Principals,
    query: string,
  ): Promise<StoredMessage[]> {
    const { log, stores, access, reach } = this.deps;
    const { index, transcripts } = stores.of(session.key);
    try {
      const own = await reach.ownTranscripts(await access.grant(session, principals));
      const request = {
        query: query.slice(0, LIMITS.queryLength),
        limit: HITS,
        includeTools: true,
      };
      const hits = await searchMessages(index, [{ sessionId: own }], request);
      return await transcripts.messages(
        own,
        hits.map(({ entryId }) => entryId),
      );
    } catch (err) {
      log.warn({ err, key: session.key }, "a context engine's search failed");
      return [];
    }
  }
}
