import { type HoldTables, isOnHold } from "../access/holds";
import type { MainSessions } from "../channels/main-session";
import type { HeartbeatConfig } from "../config/automation";
import { type GetConfig, agentIds } from "../config/schema";
import type { Recipient } from "../core/automation";
import type { Clock } from "../core/clock";
import { mainKey, sessionKey } from "../core/keys";
import { userMessage } from "../core/messages";
import type { Session } from "../core/session";
import type { Models } from "../models/models";
import type { Controls } from "../runs/controls";
import type { Inbox } from "../runs/inbox";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";
import { routeTo } from "./recipients";
import { isWithin } from "./schedule";

const PROMPT =
  "This is a heartbeat, not a message from the user. If the System lines above hold a reminder or something that needs attention, say it briefly. Do not take up earlier requests again. If there is nothing to say, answer exactly HEARTBEAT_OK.";

const isolatedKey = (agentId: string): string => sessionKey(agentId, "main:heartbeat");

const recipientOf = ({ target, to }: HeartbeatConfig): Recipient =>
  to !== undefined ? { channel: target, to } : target === "none" ? "none" : "last";

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  stores: SessionStores;
  tables: HoldTables;
  sessions: Sessions;
  models: Models;
  inbox: Inbox;
  controls: Controls;
  mains: MainSessions;
}

/** The turn in which an agent reads its main session's system events when nobody is writing. */
export class Heartbeat {
  /** By agent. A beat that was asked for by events is dropped if they are gone by its time. */
  private readonly owed = new Map<string, "schedule" | "events">();
  private checkedAt: number;

  constructor(private readonly deps: Dependencies) {
    this.checkedAt = deps.clock.now();
  }

  private get config(): HeartbeatConfig {
    return this.deps.config().agents.defaults.heartbeat;
  }

  /** Leaves a system event. With `now`, a beat reads it as soon as the session is free. */
  async notify(
    agentId: string,
    event: { text: string; topic?: string },
    now: boolean,
  ): Promise<void> {
    const { key } = await this.deps.sessions.main(agentId);
    // A second line could pass for another event.
    const text = event.text.trim().replace(/[\r\n\u2028\u2029]+/g, "\n  ");
    await this.deps.stores.durable.systemEvents.add(key, {
      ...event,
      text,
      at: this.deps.clock.now(),
    });
    if (now && !this.owed.has(agentId)) this.owed.set(agentId, "events");
  }

  async tick(): Promise<void> {
    const { every, activeHours } = this.config;
    const [before, now] = [this.checkedAt, this.deps.clock.now()];
    this.checkedAt = now;
    // Beats fall on multiples of the interval, so that restarts do not keep putting them off.
    const isDue = every !== undefined && Math.floor(now / every) > Math.floor(before / every);
    if (isDue && (!activeHours || isWithin(activeHours, now))) {
      for (const agentId of agentIds(this.deps.config())) this.owed.set(agentId, "schedule");
    }

    for (const [agentId, reason] of [...this.owed]) {
      const keys = [mainKey(agentId), isolatedKey(agentId)];
      if (keys.some((key) => this.deps.controls.isBusy(key))) continue;
      this.owed.delete(agentId);
      const { systemEvents } = this.deps.stores.durable;
      if (reason === "schedule" || (await systemEvents.any(mainKey(agentId)))) {
        await this.beat(agentId);
      }
    }
  }

  private async beat(agentId: string): Promise<void> {
    const { sessions, models, inbox, mains } = this.deps;
    const { prompt = PROMPT, model, isolatedSession } = this.config;
    const message = {
      ...userMessage(prompt),
      synthetic: true,
      model: model && models.choose(model),
    };
    const main = await sessions.main(agentId);
    const session = isolatedSession ? await this.isolate(main) : main;
    await inbox.submit(session, {
      origin: "heartbeat",
      principals: [{ kind: "heartbeat" }],
      message,
      route: await routeTo(mains, agentId, recipientOf(this.config)),
      requesterKey: main.key,
    });
  }

  /** An empty session that has taken over the main session's events. */
  private async isolate({ key: from, agentId }: Session): Promise<Session> {
    const { sessions, systemEvents } = this.deps.stores.durable;
    const { controls } = this.deps;
    const key = isolatedKey(agentId);
    const earlier = await sessions.load(key);
    // One that an admin archived stays, and refuses the turn.
    if (earlier?.archived) return earlier;
    // A reset empties it too, and keeps its transcripts.
    if (earlier && (await isOnHold(this.deps.tables, earlier))) await controls.reset(earlier);
    else if (earlier) await controls.remove(earlier);
    const fields = { key, agentId, kind: "heartbeat", label: "Heartbeat" } as const;
    const session = await this.deps.sessions.ensure(fields);
    await systemEvents.move(from, key);
    return session;
  }
}
