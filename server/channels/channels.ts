import { randomUUID } from "node:crypto";
import type { Chat } from "../commands/chat";
import type { Controls } from "../runs/controls";
import { GatewayError } from "../core/errors";
import { NO_REPLY } from "../core/messages";
import { sha256 } from "../core/secrets";
import type { Route, RunResult, Session } from "../core/session";
import type { Audit } from "../people/audit";
import { DEFAULT_ACCOUNT, replyRoute } from "../sessions/origin";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import { requireChannel } from "./policy";
import type { Inbound } from "./adapter";
import { channelCommands } from "./commands";
import { Connections } from "./connections";
import { Destinations } from "./destination";
import { Reception } from "./inbound";
import { MainSessions } from "./main-session";
import { relayNotices } from "./notices";
import { Outbox } from "./outbox";
import { Pairing } from "./pairing";

/** What a bridge is told about its message. It posts `reply` if `deliveredTo` names its channel. */
export interface Answer {
  sessionKey: string | null;
  sessionId: string | null;
  status: RunResult["status"] | "pairing" | "ignored";
  reply: string | null;
  deliveredTo: Pick<Route, "channel" | "to"> | null;
}

/** What cron jobs, hooks and the heartbeat have to say. */
export interface Output {
  /** Output of an id that was delivered before is dropped. */
  id: string;
  text: string;
  target?: Omit<Route, "accountId"> & Partial<Route>;
}

const isSpoken = (text: string): boolean => !["", NO_REPLY].includes(text.trim().toUpperCase());

function replyOf({ status, reply, error }: RunResult): string | null {
  if (status === "error") return error ?? null;
  return status === "ok" && isSpoken(reply) ? reply : null;
}

/** Messages from chat platforms, and everything that goes back to them. */
export class Channels {
  readonly pairing: Pairing;
  readonly mains: MainSessions;
  readonly connections: Connections;
  readonly outbox: Outbox;
  private readonly reception: Reception;
  /** Runs whose reply an open request will carry, so that the outbox leaves them alone. */
  private readonly awaited = new Set<string>();
  private unsubscribe?: () => void;

  constructor(
    private readonly base: Base,
    services: { sessions: Sessions; chat: Chat; controls: Controls; audit: Audit },
  ) {
    const { sessions, chat, controls, audit } = services;
    const destinations = new Destinations(base, sessions, controls);
    const pairing = (this.pairing = new Pairing(base, audit));
    const mains = (this.mains = new MainSessions(base, sessions));
    this.reception = new Reception(base, { chat, pairing, destinations, mains });
    this.connections = new Connections(base, (message) => this.receive(message));
    this.outbox = new Outbox(base, this.connections);
    relayNotices(base, chat, this.outbox);

    for (const [name, command] of Object.entries(channelCommands(base, pairing))) {
      chat.commands.set(name, command);
    }
    chat.onFinish(async ({ key }, { id, route }, result) => {
      const text = replyOf(result);
      if (!this.awaited.delete(id) && route && text)
        await this.outbox.post({ id, key, route, text });
    });
  }

  async start(): Promise<void> {
    this.connections.sync();
    this.unsubscribe = this.base.events.config.on(() => this.connections.sync());
    await this.outbox.start();
  }

  async stop(): Promise<void> {
    this.unsubscribe?.();
    await this.outbox.stop();
    await this.connections.stop();
    await this.outbox.idle();
  }

  /** Runs a bridge's message to its end. If the caller hangs up, the reply goes by the outbox. */
  async ask(message: Inbound, hungUp: AbortSignal): Promise<Answer> {
    const admission = await this.reception.admit(message);
    const nothing = { sessionKey: null, sessionId: null, reply: null, deliveredTo: null };
    if (admission.type === "unaddressed") return { ...nothing, status: "ignored" };
    if (admission.type === "stranger") {
      const deliveredTo = { channel: message.channel, to: message.peerId };
      return { ...nothing, status: "pairing", reply: admission.reply, deliveredTo };
    }

    const { channel, to } = admission.route;
    const { key } = admission.session;
    const id = randomUUID();
    if (channel === message.channel && !hungUp.aborted) this.awaited.add(id);
    hungUp.addEventListener("abort", () => this.awaited.delete(id));
    try {
      const { runId, done } = await admission.submit(id);
      const result = await done;
      const reply = replyOf(result);
      // Collected messages have one reply, which the first of their requests carries.
      const wasCollected = this.awaited.has(runId) && runId === id && result.status === "ok";
      const { sessionId } =
        (await this.base.stores.durable.sessions.load(key)) ?? admission.session;
      const deliveredTo = reply === null || wasCollected ? null : { channel, to };
      return { sessionKey: key, sessionId, status: result.status, reply, deliveredTo };
    } finally {
      this.awaited.delete(id);
    }
  }

  /**
   * Sends background output to its target or, without one, to the session's last route, provided
   * that only one person writes there. Returns where it went, or null if nowhere.
   */
  async deliver(session: Session, { id, text, target }: Output): Promise<Route | null> {
    if (session.incognito || !isSpoken(text)) return null;
    if (target) requireChannel(this.base.config(), target.channel);
    const route = target
      ? { ...target, accountId: target.accountId ?? DEFAULT_ACCOUNT }
      : await this.lastRoute(session);
    if (route) await this.outbox.post({ id, key: session.key, route, text });
    return route;
  }

  private async lastRoute({ kind, agentId, route, visibility }: Session): Promise<Route | null> {
    const isDirect = route?.chatType === "direct" || kind === "direct" || kind === "main";
    if (!isDirect) return null;
    const isShared =
      visibility === "team" ||
      (kind === "main" && (await this.mains.sendersIn(agentId)).length > 1);
    return isShared ? null : route;
  }

  /** A platform's message. Whatever its sender should be told goes by the outbox. */
  private async receive(message: Inbound): Promise<void> {
    const { channel, messageId = randomUUID() } = message;
    const route = replyRoute(message);
    const tell = (text: string): Promise<void> =>
      this.outbox.post({ id: sha256(JSON.stringify([route, messageId])), key: null, route, text });
    try {
      const admission = await this.reception.admit(message);
      if (admission.type === "stranger") await tell(admission.reply);
      if (admission.type === "admitted") await admission.submit();
    } catch (error) {
      if (!(error instanceof GatewayError) || error.code === "unavailable") throw error;
      this.base.log.info({ channel, code: error.code }, "message refused");
      if (error.code !== "forbidden") await tell(error.message);
    }
  }
}
