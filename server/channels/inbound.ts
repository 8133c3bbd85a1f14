import { type Accepted, type Chat, requireSendable } from "../commands/chat";
import { parseCommand } from "../commands/commands";
import { channelOf } from "../config/channels";
import { GatewayError } from "../core/errors";
import { userMessage } from "../core/messages";
import type { Route, Session } from "../core/session";
import { oneLine } from "../core/text";
import { chatOf, identityId, replyRoute } from "../sessions/origin";
import { route as routeOf } from "../sessions/routing";
import type { Base } from "../store/base";
import { accessOf } from "./policy";
import type { Inbound } from "./adapter";
import { dockedRoute } from "./commands";
import type { Destinations } from "./destination";
import { type Link, linkOf } from "./links";
import type { MainSessions } from "./main-session";
import type { Pairing } from "./pairing";

export type Admission =
  | { type: "admitted"; session: Session; route: Route; submit(runId?: string): Promise<Accepted> }
  | { type: "stranger"; reply: string }
  | { type: "unaddressed" };

const forbidden = (message: string): GatewayError => new GatewayError("forbidden", message);

const mayWrite = (link: Link | null): boolean =>
  !link?.person || !(link.person.disabled || link.person.role === "viewer");

/** The one path from any channel to a session: who may write, where it goes, who gets the reply. */
export class Reception {
  constructor(
    private readonly base: Base,
    private readonly services: {
      chat: Chat;
      pairing: Pairing;
      destinations: Destinations;
      mains: MainSessions;
    },
  ) {}

  /** Throws `forbidden` for a sender who is shut out. */
  async admit(message: Inbound): Promise<Admission> {
    const config = this.base.config();
    const channel = channelOf(config, message.channel);
    if (!channel?.enabled) throw forbidden(`The channel "${message.channel}" is switched off.`);
    const access = accessOf(config, channel, message);
    if (access === "unaddressed") return { type: access };
    if (typeof access === "object") {
      throw forbidden(
        `channels.${message.channel}.${access.refusedBy} does not let this message in.`,
      );
    }

    const link = await linkOf(this.base, message);
    if (!mayWrite(link)) throw forbidden("The sender's account is disabled, or may only read.");
    const { senders } = this.base.stores.durable;
    if (access === "stranger" && !(await senders.find(identityId(config, message)))) {
      return { type: "stranger", reply: await this.invitation(message) };
    }

    requireSendable(message.text);
    const directLink = message.chatType === "direct" ? link : null;
    const session = await this.services.destinations.open(message, directLink);
    const route =
      (directLink && (await this.dock(message, session, directLink))) ?? replyRoute(message);
    return {
      type: "admitted",
      session,
      route,
      submit: (runId) => this.submit(message, session, route, runId),
    };
  }

  private async invitation(message: Inbound): Promise<string> {
    const code = await this.services.pairing.codeFor(message);
    const mayClaim = this.base.config().session.dmScope !== "main";
    const claim = mayClaim ? ", or sign in to Tacet and enter it in Settings" : "";
    return `I do not know you yet. Your pairing code is ${code} and lasts an hour. Ask an admin to approve it${claim}.`;
  }

  private async dock(message: Inbound, session: Session, link: Link): Promise<Route | null> {
    if (["dock", "link"].includes(parseCommand(message.text)?.name ?? "")) return null;
    const route = await dockedRoute(this.base, session, link);
    return route?.channel === message.channel ? null : route;
  }

  private async submit(
    message: Inbound,
    session: Session,
    route: Route,
    runId?: string,
  ): Promise<Accepted> {
    const { chat, mains } = this.services;
    const { channel, accountId, messageId, text, senderName, peerId } = message;
    const config = this.base.config();
    if (message.chatType === "direct") await mains.noteSender(session.agentId, message);

    const author = { id: identityId(config, message), name: oneLine(senderName || peerId, 80) };
    const accepted = await chat.submit(session, {
      runId,
      route,
      message: { ...userMessage(text), author },
      idempotencyKey: messageId && JSON.stringify([channel, accountId, chatOf(message), messageId]),
    });
    if (message.chatType !== "direct") {
      const group = routeOf(
        config,
        { ...message, threadId: undefined },
        { name: null, spellsName: false },
      );
      await mains.noteGroup(session.agentId, group.key);
    }
    return accepted;
  }
}
