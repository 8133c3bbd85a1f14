import type { GetConfig } from "../config/schema";
import type { Clock } from "../core/clock";
import type { SessionEvent } from "../core/events";
import type { Tables } from "../store/stores";
import { expirableKinds, mayExpire, pressureAt } from "./plan";

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  tables: Tables<"maintenance">;
}

/** Follows each agent's expirable sessions in memory, so that a write never has to count them. */
export class Pressure {
  private readonly keys = new Map<string, Set<string>>();
  /** The `conversations` setting under which the keys were read from the store. */
  private readUnder?: string;
  /** After a trim that removed nothing, as in `warn` mode, the next waits for as much growth again. */
  private readonly floors = new Map<string, number>();
  private scheduled = false;
  private readonly since: number;

  constructor(private readonly deps: Dependencies) {
    this.since = deps.clock.now();
  }

  /** True if `relieve` should now be called. */
  note({ type, session }: SessionEvent): boolean {
    const config = this.deps.config().session.maintenance;
    const keys = this.keysOf(session.agentId);
    if (type === "session.removed" || session.incognito || !mayExpire(config, session)) {
      if (keys.delete(session.key)) this.floors.delete(session.agentId);
      return false;
    }
    if (keys.has(session.key)) return false;
    keys.add(session.key);
    // Marking a session as read is announced too, but is no write: it leaves `updatedAt` alone.
    if (session.updatedAt < this.since) return false;
    const isDue = this.readUnder !== config.conversations || this.isOver(session.agentId);
    if (!isDue || this.scheduled) return false;
    return (this.scheduled = true);
  }

  async relieve(trim: () => Promise<void>): Promise<void> {
    this.scheduled = false;
    const config = this.deps.config().session.maintenance;
    if (this.readUnder !== config.conversations) {
      this.readUnder = config.conversations;
      this.keys.clear();
      for (const stub of await this.deps.tables.maintenance.stubs(expirableKinds(config))) {
        if (mayExpire(config, stub)) this.keysOf(stub.agentId).add(stub.key);
      }
    }
    const over = [...this.keys.keys()].filter((agentId) => this.isOver(agentId));
    if (over.length === 0) return;
    for (const agentId of over) this.floors.set(agentId, this.keysOf(agentId).size);
    await trim();
  }

  private isOver(agentId: string): boolean {
    const { maxEntries } = this.deps.config().session.maintenance;
    return this.keysOf(agentId).size >= pressureAt(this.floors.get(agentId) ?? maxEntries);
  }

  private keysOf(agentId: string): Set<string> {
    const keys = this.keys.get(agentId) ?? new Set();
    this.keys.set(agentId, keys);
    return keys;
  }
}
