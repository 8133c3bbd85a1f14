import type { Compactor } from "../context/compaction/compactor";
import type { Actor } from "../core/actor";
import type { Session } from "../core/session";
import type { Audit } from "../people/audit";
import { requireOpen } from "../access/rights";
import type { Copies } from "../sessions/copies";
import { type Endings, requireRemovable } from "../sessions/endings";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { SessionChange } from "../store/rows";
import type { SessionStub } from "../store/upkeep";
import type { Lanes } from "./lanes";

/** Stops, resets, restores and removes sessions, never in the middle of a turn. */
export class Controls {
  constructor(
    private readonly base: Base,
    private readonly services: {
      sessions: Sessions;
      endings: Endings;
      copies: Copies;
      compactor: Compactor;
      lanes: Lanes;
      audit: Audit;
    },
  ) {
    // What the team asked for must not go on with the reach of the owner's own sessions.
    base.events.sessions.on((event) => {
      if (event.type !== "session.changed") return;
      const { key, visibility } = event.session;
      if (event.before?.visibility !== "team" || visibility === "team") return;
      this.stop(key).catch((err: unknown) => base.log.error({ err, key }, "stop failed"));
    });
  }

  isBusy(key: string): boolean {
    return this.services.lanes.isBusy(key) || this.services.compactor.isCompacting(key);
  }

  /** True if anything was waiting, running or being compacted. */
  async stop(key: string): Promise<boolean> {
    const { lanes, compactor } = this.services;
    const stops = [lanes.stop(key), compactor.cancel(key), this.stopSubagents(key)];
    return (await Promise.all(stops)).includes(true);
  }

  reset(session: Session, change?: SessionChange): Promise<Session> {
    requireOpen(session);
    return this.halted(session.key, (current) =>
      this.services.endings.renew(current, { endReason: "reset", change }),
    );
  }

  /** Points the key at a copy of a checkpoint. */
  async restore(actor: Actor, key: string, entryId: string): Promise<Session> {
    const { sessions, copies, endings } = this.services;
    requireOpen(await sessions.get(actor, key, "manage"));
    const prefix = await copies.locate(actor, key, entryId);
    return this.halted(key, (session) =>
      copies.withCopy(session, prefix, prefix.transcript.predecessorId, (staged) =>
        endings.renew(session, {
          endReason: "restored",
          change: { ...staged, pins: session.pins },
        }),
      ),
    );
  }

  async remove(session: Session, options?: { archive: boolean }): Promise<void> {
    requireRemovable(session);
    await this.halted(session.key, (current) => this.services.endings.remove(current, options));
  }

  /** Removes a session that maintenance chose. False if it has come into use since. */
  async expire(seen: SessionStub): Promise<boolean> {
    const { lanes, endings } = this.services;
    const { key } = seen;
    const ifUntouched = async (): Promise<Session | null> => {
      const session = await this.base.stores.durable.sessions.load(key);
      const isSame = (["updatedAt", "pinned", "archived"] as const).every(
        (field) => session?.[field] === seen[field],
      );
      return isSame && lanes.stateOf(key).queued.length === 0 ? session : null;
    };
    if (this.isBusy(key)) return false;
    return lanes.exclusive(key, async () => {
      const session = await ifUntouched();
      if (!session) return false;
      await endings.archive(session);
      if (!(await ifUntouched())) return false;
      await endings.remove(session, { archive: false });
      return true;
    });
  }

  /** At a person's request. */
  async delete(actor: Actor, key: string): Promise<void> {
    const { sessions, audit } = this.services;
    const session = await sessions.get(actor, key, "operate");
    await this.remove(session);
    await audit.record(actor, "session.delete", audit.digest(key));
    await this.removeSubagents(key);
    if (!session.incognito) await this.base.stores.durable.scrub();
  }

  /** Sub-agents hold their parent's words. A durable one that someone chose to keep stays. */
  async removeSubagents(key: string): Promise<void> {
    const { sessions, tasks } = this.base.stores.of(key);
    for (const childKey of await tasks.childrenOf(key)) {
      const child = await sessions.load(childKey);
      if (child && (child.incognito || !(child.pinned || child.archived))) await this.remove(child);
    }
  }

  async endIdleIncognito(): Promise<void> {
    const { config, clock, stores } = this.base;
    const since = clock.now() - config().session.incognito.idleTtl;
    for (const session of await stores.memory.sessions.idleSince(since)) {
      // A sub-agent may just have gone with its parent.
      if (await stores.memory.sessions.load(session.key)) await this.remove(session);
    }
  }

  /** Ends the tasks that a session is doing as a sub-agent, or has given to its own. */
  private async stopSubagents(key: string): Promise<boolean> {
    const { tasks } = this.base.stores.of(key);
    const own = await tasks.unfinished({ kind: "subagent", childKey: key });
    const given = await tasks.unfinished({ kind: "subagent", requesterKey: key });
    for (const { id } of [...own, ...given])
      await tasks.finish(id, "cancelled", this.base.clock.now());
    await Promise.all(given.map(({ childKey }) => this.stop(childKey)));
    return given.length > 0;
  }

  /** Takes its place in the lane at once, so that a message sent next comes after it. */
  private async halted<T>(key: string, work: (session: Session) => Promise<T>): Promise<T> {
    const { lanes, compactor, sessions } = this.services;
    const stopped = this.stop(key);
    const done = lanes.exclusive(key, async () => {
      await stopped;
      await compactor.cancel(key);
      const session = await sessions.load(key);
      if (session.incognito) await this.removeSubagents(key);
      return work(session);
    });
    return (await Promise.all([stopped, done]))[1];
  }
}
