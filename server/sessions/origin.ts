import { channelOf } from "../config/channels";
import type { Config } from "../config/schema";
import type { Route } from "../core/session";

/** Someone on a chat platform. */
export interface Identity {
  channel: string;
  peerId: string;
}

/** Where a message was written, with ids as the platform spells them. */
export type Origin = Identity & {
  accountId: string;
  /** A thread, or a Telegram forum topic. `groupId` is then its parent. */
  threadId?: string;
  guildId?: string;
  teamId?: string;
} & ({ chatType: "direct" } | { chatType: "group" | "channel"; groupId: string });

export const DEFAULT_ACCOUNT = "default";

/** The form in which ids are compared. Only Slack's never differ by case alone. */
export const foldId = (config: Config, channel: string, id: string): string =>
  channelOf(config, channel)?.type === "slack" ? id.toLowerCase() : id;

/** `<channel>:<peerId>`, the same for every spelling of one identity. */
export const identityId = (config: Config, { channel, peerId }: Identity): string =>
  `${channel}:${foldId(config, channel, peerId)}`;

export function parseIdentity(text: string): Identity {
  const colon = text.indexOf(":");
  return { channel: text.slice(0, colon), peerId: text.slice(colon + 1) };
}

/** The sender of a direct message, or else the group. */
export const chatOf = (origin: Origin): string =>
  origin.chatType === "direct" ? origin.peerId : origin.groupId;

export function replyRoute(origin: Origin): Route {
  const { channel, accountId, chatType, threadId } = origin;
  return { channel, accountId, chatType, to: chatOf(origin), ...(threadId && { threadId }) };
}

/** The name that `session.identityLinks` gives an identity. */
export function configuredName(config: Config, identity: Identity): string | null {
  const id = identityId(config, identity);
  const link = Object.entries(config.session.identityLinks).find(([, identities]) =>
    identities.some((text) => identityId(config, parseIdentity(text)) === id),
  );
  return link?.[0] ?? null;
}
