import { Mutex } from "async-mutex";
import { type HoldTables, isOnHold } from "../access/holds";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import type { Stored } from "../core/entries";
import { codeOf } from "../core/errors";
import { type Session, underOwnKey } from "../core/session";
import type { Audit } from "../people/audit";
import type { Controls } from "../runs/controls";
import type { Copies } from "../sessions/copies";
import type { Header } from "../sessions/jsonl";
import type { Sessions } from "../sessions/sessions";
import type { TitleWriter } from "../sessions/title-writer";
import { derivedTitle } from "../sessions/titles";
import type { SessionStores, Tables } from "../store/stores";
import { scrubArchives } from "./archives";
import { Scrubber } from "./scrubber";
import type { Trace } from "./trace";

export interface SweepDependencies {
  state: State;
  stores: SessionStores;
  tables: HoldTables & Tables<"maintenance">;
  audit: Audit;
  sessions: Sessions;
  copies: Copies;
  titles: TitleWriter;
  controls: Controls;
}

/** Whether the sessions and archives of an owner are to be changed. */
export type Reaches = (ownerId: string | null) => boolean;

const archiving = new Mutex();

/** Takes one trace out of every session and archive that it reaches. */
export class Sweep {
  /** The keys of the sessions that keep it, since they are on hold. */
  readonly onHold = new Set<string>();
  readonly changed = new Set<string>();

  constructor(
    private readonly deps: SweepDependencies,
    private readonly actor: Actor,
    private readonly trace: Trace,
    private readonly reaches: Reaches,
  ) {}

  /**
   * A fork, a reset or a search can copy the trace meanwhile, so this goes on until a round finds
   * none. What is found first is changed last, so that after a crash it still leads to the rest.
   */
  async run(key: string): Promise<void> {
    const { state, copies } = this.deps;
    for (let found = true; found; await copies.idle()) {
      const keys = await this.find(key);
      found = await archiving.runExclusive(() =>
        scrubArchives(state, this.trace, (header) => this.reachesArchive(header)),
      );
      for (const each of keys.reverse()) await this.scrub(each);
      found ||= keys.length > 0;
    }
  }

  /** Each session that holds the trace can add to it, and so lead to more. */
  private async find(first: string): Promise<string[]> {
    const { stores, tables } = this.deps;
    const { trace } = this;
    const found = new Set<string>();
    for (let known = 0; known < trace.ids.size;) {
      const mentions = known === 0 ? trace.mentions : [];
      known = trace.ids.size;
      const keys = [first];
      for (const { forgetting } of [stores.durable, stores.memory]) {
        keys.push(...(await forgetting.holders([...trace.ids], mentions)));
      }
      for (const key of new Set(keys)) {
        const session = await stores.of(key).sessions.load(key);
        if (!session || !this.reaches(session.ownerId)) continue;
        if ((await this.changesIn(session)).length === 0) continue;
        ((await isOnHold(tables, session)) ? this.onHold : found).add(key);
      }
    }
    return [...found];
  }

  private async reachesArchive({ id = "", ownerId }: Header): Promise<boolean> {
    const { tables } = this.deps;
    if (!this.reaches(ownerId ?? null) || tables.holds.people.has(ownerId ?? "")) return false;
    const session = await tables.maintenance.sessionOf(id);
    return !session || !(await isOnHold(tables, session));
  }

  private async changesIn(session: Session): Promise<Stored[]> {
    const { transcripts } = this.deps.stores.of(session.key);
    const all = await transcripts.list(session.key);
    const ids = new Set<string | null>(all.map(({ sessionId }) => sessionId));
    const changes: Stored[] = [];
    for (const { sessionId, predecessorId } of all) {
      const scrubber = new Scrubber(this.trace, ids.has(predecessorId));
      for await (const batch of transcripts.readTree(sessionId)) {
        for (const entry of batch) {
          const clean = scrubber.clean(entry);
          if (clean !== entry) changes.push({ ...clean, seq: entry.seq });
        }
      }
      const { label, labelSource } = session;
      if (scrubber.madeTitle && label && labelSource === "derived") this.trace.titles.add(label);
    }
    return changes;
  }

  private async scrub(key: string): Promise<void> {
    const { stores, tables, audit, sessions, titles, controls } = this.deps;
    const { since, words, messages } = this.trace;
    const store = stores.of(key);
    const work = async (before: Session): Promise<void> => {
      if (!this.changed.has(key)) await audit.recordAct(this.actor, underOwnKey(before), "forget");
      this.changed.add(key);
      titles.forget(key);
      const changes = await this.changesIn(before);
      const entryIds = messages.map(({ id }) => id);
      await store.forgetting.dropReplies(key, { since, entryIds }, (text) => words.areInLong(text));
      for (const { turns } of [stores.durable, stores.memory]) {
        await turns.removeNotes(before.ownerId, [...tables.holds.keys], (text) =>
          words.areInLong(text),
        );
      }
      const dropsTitle = this.madeTitleOf(before);
      let session = await store.forgetting.rewrite(key, changes, dropsTitle);
      if (dropsTitle) {
        const label = await derivedTitle(store, session, session.sessionId);
        session = await store.sessions.update(key, { label }, session.updatedAt);
      }
      if (session.binnedAt === null) sessions.announce(session, before);
    };
    await controls.interrupt(key, work).catch((error: unknown) => {
      // It was deleted meanwhile, and the next round finds it in the bin or in an archive.
      if (codeOf(error) !== "not_found") throw error;
    });
  }

  private madeTitleOf({ label, labelSource }: Session): boolean {
    const { titles, words } = this.trace;
    if (label === null || labelSource !== "derived") return false;
    return words.areIn(label) || [...titles].some((title) => label.startsWith(title));
  }
}
