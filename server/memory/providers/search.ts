import { uniqBy } from "es-toolkit";
import { z } from "zod";
import type { GetConfig } from "../../config/schema";
import type { State } from "../../config/state";
import { untilAborted } from "../../core/abort";
import { phrase } from "../../core/phrase";
import type { Session } from "../../core/session";
import { oneLine, sliceText } from "../../core/text";
import type { MemoryHit, MemoryProvider, MemorySearchInput } from "../../plugins/api";
import { BadAnswer, type PluginCalls } from "../../plugins/calls";
import type { Plugins } from "../../plugins/plugins";
import type { Passage } from "../../search/passages";
import type { Hit } from "../../search/search";
import { snippetFrom } from "../../search/snippet";
import type { SessionStores, Tables } from "../../store/stores";
import { ifReadable, isMemoryFile } from "../notes";
import { type PoolPart, clauseOf } from "../pool";
import type { Workspace } from "../workspace";
import { notePassages, placeOf, speechOf } from "./passages";
import { scopeOf, workspaceOf } from "./scopes";
import type { MemorySync } from "./sync";

export interface MemoryQuery {
  session: Session;
  query: string;
  limit: number;
  signal: AbortSignal;
}

export type Remembered = Omit<Hit, "score">;

/** Several passages may be of one message, and some of a version that the thread has left. */
const SPARE = 4;

const name = z.string().max(1000);
const hitList = z.array(z.object({ scope: name, document: name, id: name }));

interface Dependencies {
  config: GetConfig;
  state: State;
  stores: SessionStores;
  tables: Tables<"memoryDocuments">;
  plugins: Plugins;
  pluginCalls: PluginCalls;
  memorySync: MemorySync;
}

/**
 * Searches through the configured memory provider. It only ranks: each text is read here, from what
 * the asker may reach, so no answer of its can show another person's words or forgotten ones.
 * Null means that Tacet's own search has to answer.
 */
export class ProviderSearch {
  constructor(private readonly deps: Dependencies) {}

  /** Workspaces are named by the prefix that their files get in the results. */
  async notes(places: Record<string, Workspace>, request: MemoryQuery): Promise<Passage[] | null> {
    const provider = this.providerFor(request.session);
    if (!provider) return null;
    const about = { ...request, kind: "note" as const, exclude: [] };
    const hits = await this.ask(provider, Object.values(places), about);
    if (!hits) return null;

    return hits.flatMap(({ scope, document, id }) => {
      const [prefix = "", workspace] =
        Object.entries(places).find(([, each]) => scopeOf(this.deps.state, each) === scope) ?? [];
      const offset = placeOf(id)?.offset;
      if (!workspace || offset === undefined || !isMemoryFile(document)) return [];
      const [passage] = notePassages(
        sliceText(ifReadable(() => workspace.read(document)) ?? "", offset),
      );
      return passage
        ? { path: prefix + document, offset, snippet: oneLine(passage.text, 480) }
        : [];
    });
  }

  async conversations(pool: PoolPart[], request: MemoryQuery): Promise<Remembered[] | null> {
    const { state, stores, tables } = this.deps;
    const { session, limit } = request;
    const provider = this.providerFor(session);
    if (!provider) return null;
    if (provider.keepsPeopleApart !== true) return [];

    const own = await stores.durable.transcripts.list(session.key);
    const hits = await this.ask(
      provider,
      pool.map((part) => workspaceOf(state, part)),
      {
        ...request,
        kind: "conversation",
        exclude: own.map(({ sessionId }) => sessionId),
        limit: SPARE * limit,
      },
    );
    if (!hits) return null;

    const sessionId = hits.map(({ document }) => document);
    const inReach = await tables.memoryDocuments.conversations(
      pool.map((part) => ({ ...clauseOf(part), sessionId, exceptKey: session.key })),
    );
    const found: Remembered[] = [];
    for (const { document, id } of hits) {
      const sessionKey = inReach.find((each) => each.sessionId === document)?.key;
      const { entryId, offset = 0 } = placeOf(id) ?? {};
      if (!sessionKey || !entryId) continue;
      const { entry } = (await stores.durable.transcripts.find([document], entryId)) ?? {};
      if (entry?.type !== "message" || offset >= speechOf(entry).length) continue;
      const { timestamp, message } = entry;
      const snippet = snippetFrom(speechOf(entry), offset);
      found.push({
        sessionKey,
        sessionId: document,
        entryId,
        role: message.role,
        timestamp,
        snippet,
        offset,
      });
    }
    // A successor transcript holds copies of entries.
    return uniqBy(found, ({ entryId, timestamp }) => `${entryId} ${timestamp}`).slice(0, limit);
  }

  private providerFor(session: Session): MemoryProvider | undefined {
    const { config, plugins } = this.deps;
    return plugins.find("memory provider", config().memory.provider, session);
  }

  private async ask(
    provider: MemoryProvider,
    workspaces: Workspace[],
    { kind, exclude, query, limit, signal }: Omit<MemorySearchInput, "scopes">,
  ): Promise<MemoryHit[] | null> {
    const { state, pluginCalls, memorySync } = this.deps;
    const updates = workspaces.map((each) => memorySync.catchUp(provider, each));
    if ((await untilAborted(signal, Promise.all(updates))).includes(false)) return null;

    const scopes = workspaces.map((each) => scopeOf(state, each));
    const target = { kind: "memory provider" as const, id: provider.id, method: "search" };
    return pluginCalls.call(target, signal, async (signal) => {
      const input = { scopes: [...scopes], kind, exclude, query, limit, signal };
      const answer: unknown = await provider.search(input);
      const { data } = hitList.safeParse(Array.isArray(answer) && answer.slice(0, limit));
      if (!data) throw new BadAnswer(phrase("returned something other than a list of hits"));
      if (data.some(({ scope }) => !scopes.includes(scope))) {
        throw new BadAnswer(phrase("returned memory that the call may not reach"));
      }
      return data;
    });
  }
}
