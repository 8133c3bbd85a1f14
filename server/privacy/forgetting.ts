import { partition } from "es-toolkit";
import { isOnHold, requireNoHold, requireNoHoldOnAuthor } from "../access/holds";
import { principalOf } from "../access/principals";
import { isAuthor, isOwner, mayForget, requireMayForget } from "../access/rights";
import { canSee } from "../access/visibility";
import { type Actor, includesScope } from "../core/actor";
import type { MessageEntry } from "../core/entries";
import { LIMITS } from "../core/limits";
import type { Log } from "../core/log";
import type { Message } from "../core/messages";
import type { Session } from "../core/session";
import { oneLine } from "../core/text";
import { filesIn } from "../files/blocks";
import type { MemorySync } from "../memory/providers/sync";
import type { Contexts } from "../runtimes/contexts";
import { type History, readableTranscripts } from "../sessions/history";
import { noSuchEntry } from "../sessions/versions";
import type { Tables } from "../store/stores";
import { type Note, notesWith, repeatsIn } from "./remains";
import { type Reaches, Sweep, type SweepDependencies } from "./sweep";
import { Trace } from "./trace";
import { allTextOf } from "./words";

export interface Address {
  key: string;
  entryId: string;
}

/** Another message that holds the words of the one to be forgotten. */
export interface Repeat extends Address {
  role: Message["role"];
  excerpt: string;
  /** The title of its session, if that is another one. */
  elsewhere: string | null;
  mayForget: boolean;
}

export interface ForgetPreview {
  files: string[];
  /** Whether it also leaves other people's forks. */
  everywhere: boolean;
  messages: Repeat[];
  /** There are more of them than are listed. */
  hasMore: boolean;
  notes: Note[];
  pins: string[];
  reminders: string[];
  /** Someone has given the thread a title that holds its words. */
  title: boolean;
}

export interface Forgotten {
  /** How many sessions keep a copy, since they are on hold. */
  copiesOnHold: number;
  /** A memory provider has not confirmed that it forgot. It is asked until it does. */
  memoryPending?: true;
  /** Something is reading the store, and the text leaves the disk only once that has ended. */
  diskPending?: true;
}

interface Target {
  session: Session;
  entry: MessageEntry;
  everywhere: boolean;
}

const EXCERPT = 160;

interface Dependencies extends SweepDependencies {
  log: Log;
  tables: SweepDependencies["tables"] & Tables<"reminders" | "scrub">;
  history: History;
  contexts: Contexts;
  memorySync: MemorySync;
}

/** The one operation that takes content out of a transcript. */
export class Forgetting {
  constructor(private readonly deps: Dependencies) {}

  /** What would go with the message, and what would still hold its words. */
  async preview(actor: Actor, address: Address): Promise<ForgetPreview> {
    const { state, tables, history } = this.deps;
    const { session, entry, everywhere } = await this.locate(actor, address);
    await history.open(actor, session.key);
    const trace = await Trace.of([entry]);
    const holds = (text: string): boolean => trace.words.areIn(text);
    const messages = await this.repeats(actor, session, trace);
    const reminders = await tables.reminders.list(actor.personId ?? "");
    return {
      files: entry.message.role === "user" ? filesIn(entry).map(({ name }) => name) : [],
      everywhere,
      messages: messages.slice(0, LIMITS.forgottenAlong),
      hasMore: messages.length > LIMITS.forgottenAlong,
      notes: await notesWith(state, actor, session, trace),
      pins: session.pins.filter(holds),
      reminders: reminders.map(({ text }) => text).filter(holds),
      title: session.labelSource !== "derived" && holds(session.label ?? ""),
    };
  }

  /** Resolves once the messages have left the store. The new summary follows. */
  async forget(actor: Actor, address: Address, also: Address[] = []): Promise<Forgotten> {
    const { stores, tables, memorySync } = this.deps;
    const targets: Target[] = [];
    for (const each of [address, ...also]) targets.push(await this.locate(actor, each));
    for (const { session, entry } of targets) {
      await requireNoHold(tables, session);
      requireNoHoldOnAuthor(tables, session, entry);
    }
    const onHold = new Set<string>();
    const changed: string[] = [];
    const pending = targets.filter(({ entry }) => !entry.message.forgotten);
    const [wide, narrow] = partition(pending, ({ everywhere }) => everywhere);
    const remove = async (group: Target[], reaches: Reaches): Promise<void> => {
      if (group.length === 0) return;
      const trace = await Trace.of(group.map(({ entry }) => entry));
      const sweep = new Sweep(this.deps, actor, trace, reaches);
      await sweep.run(address.key);
      for (const key of sweep.onHold) onHold.add(key);
      changed.push(...sweep.changed);
    };
    for (const owner of new Set(narrow.map(({ session }) => session.ownerId))) {
      const group = narrow.filter(({ session }) => session.ownerId === owner);
      await remove(group, (ownerId) => ownerId === owner);
    }
    await remove(wide, () => true);
    for (const store of [stores.durable, stores.memory]) await store.removeUnusedFiles();
    const diskPending = !(await tables.scrub()) || undefined;
    await this.rewriteSummary(actor, address.key);
    const memoryPending = !(await memorySync.forgetSessions(changed)) || undefined;
    return { copiesOnHold: onHold.size, memoryPending, diskPending };
  }

  private async locate(actor: Actor, { key, entryId }: Address): Promise<Target> {
    const { stores, sessions } = this.deps;
    const session = await sessions.get(actor, key);
    requireMayForget(actor, session);
    const transcripts = await readableTranscripts(stores, actor, session);
    const ids = transcripts.map(({ sessionId }) => sessionId);
    const found = await stores.of(key).transcripts.find(ids, entryId, { everyVersion: true });
    const entry = found?.entry;
    if (entry?.type !== "message") throw noSuchEntry();
    requireMayForget(actor, session, entry);

    // Otherwise anyone could empty a shared thread, by forking it and forgetting in the fork.
    const beganHere = async (): Promise<boolean> =>
      transcripts.some(({ startedAt }) => startedAt <= entry.timestamp) &&
      (await stores.of(key).forgetting.copiesOf(entry))[0] === key;
    const wroteIt = entry.principals !== undefined && isAuthor(actor, session, entry);
    return { session, entry, everywhere: wroteIt || (await beganHere()) };
  }

  /** In the session, in the actor's own copies of it, and in the sub-agents of those. */
  private async repeats(actor: Actor, named: Session, trace: Trace): Promise<Repeat[]> {
    const { stores, tables, audit } = this.deps;
    const store = stores.of(named.key);
    const keys = new Set([named.key]);
    for (const entry of trace.messages) {
      for (const key of await store.forgetting.copiesOf(entry)) keys.add(key);
    }
    const found = new Map<string, Repeat>();
    for (const key of keys) {
      const session = await store.sessions.load(key);
      if (session?.binnedAt !== null || !canSee(actor, session)) continue;
      if (key !== named.key && !isOwner(actor, session)) continue;
      await audit.recordRead(actor, session);
      for (const child of await store.runs.subagentsOf(key)) keys.add(child.key);
      for await (const entry of repeatsIn(stores, actor, session, trace)) {
        if (found.has(entry.id)) continue;
        found.set(entry.id, {
          key,
          entryId: entry.id,
          role: entry.message.role,
          excerpt: oneLine(allTextOf(entry.message), EXCERPT),
          elsewhere: key === named.key ? null : (session.label ?? "Untitled"),
          mayForget: mayForget(actor, session, entry) && !(await isOnHold(tables, session)),
        });
        if (found.size > LIMITS.forgottenAlong) return [...found.values()];
      }
    }
    return [...found.values()];
  }

  /** Whoever forgets pays. Any other session, or this one after a failure, waits for its next turn. */
  private async rewriteSummary(actor: Actor, key: string): Promise<void> {
    const { log, stores, contexts } = this.deps;
    const session = await stores.of(key).sessions.load(key);
    if (!session?.boundaryId || !includesScope(actor.scope, "operator.write")) return;
    await contexts
      .rewriteSummary(session, [principalOf(actor)])
      .catch((err: unknown) => log.warn({ err, key }, "summary not written again"));
  }
}
