import { Mutex } from "async-mutex";
import type { Channels } from "../channels/channels";
import type { Chat } from "../commands/chat";
import type { Controls } from "../runs/controls";
import type { Lanes } from "../runs/lanes";
import type { Actor } from "../core/actor";
import type { Models } from "../models/models";
import { isHeld } from "../maintenance/hold";
import type { Audit } from "../people/audit";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Task } from "../store/tasks";
import { Cron } from "./cron";
import { Errands } from "./errands";
import { Heartbeat } from "./heartbeat";
import { Hooks } from "./hooks";
import { createSend } from "./output";

const TICK_MS = 1000;
const EXPIRY_CHECK_MS = 60_000;
const EXPIRY_BATCH = 100;

interface Services {
  sessions: Sessions;
  models: Models;
  audit: Audit;
  chat: Chat;
  lanes: Lanes;
  controls: Controls;
  channels: Channels;
}

/** `name` is the job's or the hook's. A sub-agent has none, since its task is someone's words. */
export type TaskRow = Task & { name: string | null };

/**
 * The turns that no person asks for. It looks at the clock every second instead of setting timers,
 * so a suspended machine, a corrected clock and an edited configuration need no care of their own.
 */
export class Automation {
  readonly cron: Cron;
  readonly hooks: Hooks;
  private readonly errands: Errands;
  private readonly heartbeat: Heartbeat;
  private readonly ticking = new Mutex();
  private timer?: NodeJS.Timeout;
  private expiredAt: number;

  constructor(
    private readonly base: Base,
    private readonly services: Services,
  ) {
    const send = createSend(services.sessions, services.channels);
    const errands = (this.errands = new Errands(base, { ...services, send }));
    const heartbeat = (this.heartbeat = new Heartbeat(base, { ...services, send }));
    this.cron = new Cron(base, { ...services, errands, heartbeat });
    this.hooks = new Hooks(base, { ...services, errands, heartbeat });
    this.expiredAt = base.clock.now();
  }

  /** Call before the inbox is resumed. */
  async start(): Promise<void> {
    await this.errands.resume();
    this.timer = setInterval(() => this.ticking.isLocked() || void this.tick(), TICK_MS);
  }

  /** Starts nothing more, and still records the turns that end during `drain`. */
  async stopAround(drain: () => Promise<void>): Promise<void> {
    clearInterval(this.timer);
    await this.ticking.runExclusive(drain);
    await this.errands.recorded();
  }

  /** Starts whatever is due. It does not wait for any turn. */
  tick(): Promise<void> {
    return this.ticking.runExclusive(async () => {
      const failed = (err: unknown): void => this.base.log.error({ err }, "automation failed");
      this.errands.interruptOverdue();
      await this.errands.recorded();
      await this.cron.tick().catch(failed);
      await this.heartbeat.tick().catch(failed);
      await this.expireRuns().catch(failed);
    });
  }

  /** The newest tasks whose sessions the actor may see. */
  async tasks(actor: Actor, limit: number): Promise<TaskRow[]> {
    const { durable, memory } = this.base.stores;
    await this.errands.recorded();
    const lists = await Promise.all([durable, memory].map(({ tasks }) => tasks.list(actor, limit)));
    const newest = lists
      .flat()
      .sort((a, b) => b.createdAt - a.createdAt)
      .slice(0, limit);
    const names = await durable.errands.namesOf(lists[0]?.map(({ id }) => id) ?? []);
    return newest.map((task) => ({ ...task, name: names.get(task.id) ?? null }));
  }

  private async expireRuns(): Promise<void> {
    const { config, clock, stores } = this.base;
    const { controls } = this.services;
    if (clock.now() < this.expiredAt + EXPIRY_CHECK_MS) return;
    this.expiredAt = clock.now();
    if (isHeld(this.base.state)) return;
    const since = clock.now() - config().cron.sessionRetention;
    for (const session of await stores.durable.errands.staleCronSessions(since, EXPIRY_BATCH)) {
      await controls.expire(session);
    }
  }
}
