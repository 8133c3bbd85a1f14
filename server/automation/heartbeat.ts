import { randomUUID } from "node:crypto";
import type { Chat } from "../commands/chat";
import type { Controls } from "../runs/controls";
import type { HeartbeatConfig } from "../config/automation";
import { agentIds } from "../config/schema";
import type { Recipient } from "../core/automation";
import { mainKey, sessionKey } from "../core/keys";
import { userMessage } from "../core/messages";
import type { Session } from "../core/session";
import type { Models } from "../models/models";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Send } from "./output";
import { isWithin } from "./schedule";

const PROMPT =
  "This is a heartbeat, not a message from the user. If the System lines above hold a reminder or something that needs attention, say it briefly. Do not take up earlier requests again. If there is nothing to say, answer exactly HEARTBEAT_OK.";

/** Models like to put it in bold, or end it with a full stop. */
const NOTHING_TO_SAY = /^[\s*_`"]*HEARTBEAT_OK[\s*_`".!]*$/i;
/** Marks a run as a heartbeat, in a way that lasts through a restart. */
const RUN_PREFIX = "heartbeat:";

const isolatedKey = (agentId: string): string => sessionKey(agentId, "main:heartbeat");

const recipientOf = ({ target, to }: HeartbeatConfig): Recipient =>
  to !== undefined ? { channel: target, to } : target === "none" ? "none" : "last";

/** The turn in which an agent reads its main session's system events when nobody is writing. */
export class Heartbeat {
  /** By agent. A beat that was asked for by events is dropped if they are gone by its time. */
  private readonly owed = new Map<string, "schedule" | "events">();
  private checkedAt: number;

  constructor(
    private readonly base: Base,
    private readonly services: {
      sessions: Sessions;
      models: Models;
      chat: Chat;
      controls: Controls;
      send: Send;
    },
  ) {
    this.checkedAt = base.clock.now();
    services.chat.onFinish(async (session, { id, idempotencyKey }, { status, reply }) => {
      const isBeat = session.ownerId === null && idempotencyKey === RUN_PREFIX + id;
      if (!isBeat || status !== "ok" || NOTHING_TO_SAY.test(reply)) return;
      // An isolated heartbeat's session is replaced at the next beat, and would take the reply along.
      const main = await services.sessions.main(session.agentId);
      await services.send(main, recipientOf(this.config), { id, text: reply });
    });
  }

  private get config(): HeartbeatConfig {
    return this.base.config().agents.defaults.heartbeat;
  }

  /** Leaves a system event. With `now`, a beat reads it as soon as the session is free. */
  async notify(
    agentId: string,
    event: { text: string; topic?: string },
    now: boolean,
  ): Promise<void> {
    const { key } = await this.services.sessions.main(agentId);
    // A second line could pass for another event.
    const text = event.text.trim().replace(/[\r\n\u2028\u2029]+/g, "\n  ");
    await this.base.stores.durable.inbox.addSystemEvent(key, {
      ...event,
      text,
      at: this.base.clock.now(),
    });
    if (now && !this.owed.has(agentId)) this.owed.set(agentId, "events");
  }

  async tick(): Promise<void> {
    const { every, activeHours } = this.config;
    const [before, now] = [this.checkedAt, this.base.clock.now()];
    this.checkedAt = now;
    // Beats fall on multiples of the interval, so that restarts do not keep putting them off.
    const isDue = every !== undefined && Math.floor(now / every) > Math.floor(before / every);
    if (isDue && (!activeHours || isWithin(activeHours, now))) {
      for (const agentId of agentIds(this.base.config())) this.owed.set(agentId, "schedule");
    }

    for (const [agentId, reason] of [...this.owed]) {
      const keys = [mainKey(agentId), isolatedKey(agentId)];
      if (keys.some((key) => this.services.controls.isBusy(key))) continue;
      this.owed.delete(agentId);
      const { inbox } = this.base.stores.durable;
      if (reason === "schedule" || (await inbox.hasSystemEvents(mainKey(agentId)))) {
        await this.beat(agentId);
      }
    }
  }

  private async beat(agentId: string): Promise<void> {
    const { sessions, models, chat } = this.services;
    const { prompt = PROMPT, model, isolatedSession } = this.config;
    const message = {
      ...userMessage(prompt),
      synthetic: true,
      model: model && models.choose(model),
    };
    const main = await sessions.main(agentId);
    const session = isolatedSession ? await this.isolate(main) : main;
    const runId = randomUUID();
    await chat.submit(session, { message, runId, idempotencyKey: RUN_PREFIX + runId });
  }

  /** An empty session that has taken over the main session's events. */
  private async isolate({ key: from, agentId }: Session): Promise<Session> {
    const { sessions, inbox } = this.base.stores.durable;
    const key = isolatedKey(agentId);
    const earlier = await sessions.load(key);
    // One that an admin archived stays, and refuses the turn.
    if (earlier?.archived) return earlier;
    if (earlier) await this.services.controls.remove(earlier);
    const fields = { key, agentId, kind: "heartbeat", label: "Heartbeat" } as const;
    const session = await this.services.sessions.ensure(fields);
    await inbox.moveSystemEvents(from, key);
    return session;
  }
}
