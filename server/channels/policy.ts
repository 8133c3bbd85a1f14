import { type ChannelConfig, channelOf } from "../config/channels";
import type { Config } from "../config/schema";
import { GatewayError } from "../core/errors";
import { foldId } from "../sessions/origin";
import type { Inbound } from "./adapter";

/** `stranger`: let in only if paired. `unaddressed`: allowed, but not meant for the agent. */
export type Verdict =
  "allowed" | "stranger" | "unaddressed" | { refusedBy: "dmPolicy" | "groupPolicy" };

export function verdictOn(config: Config, channel: ChannelConfig, message: Inbound): Verdict {
  const fold = (id: string): string => foldId(config, message.channel, id);
  const lists = (ids: string[], id: string): boolean =>
    ids.some((listed) => fold(listed) === fold(id));

  if (message.chatType === "direct") {
    const { dmPolicy, allowFrom } = channel;
    if (dmPolicy === "disabled") return { refusedBy: "dmPolicy" };
    if (dmPolicy === "open" || lists(allowFrom, message.peerId)) return "allowed";
    return dmPolicy === "pairing" ? "stranger" : { refusedBy: "dmPolicy" };
  }

  const { groupPolicy, groups, requireMention } = channel;
  const isOpen =
    groupPolicy === "open" || (groupPolicy === "allowlist" && lists(groups, message.groupId));
  if (!isOpen) return { refusedBy: "groupPolicy" };
  return requireMention && !message.mentioned ? "unaddressed" : "allowed";
}

/** Why nothing can be sent to a channel unasked, if that is so. */
export function obstacleOn(config: Config, id: string): string | null {
  const channel = channelOf(config, id);
  if (!channel?.enabled) return `There is no channel "${id}" that is switched on.`;
  const isMute = channel.type === "http" && !channel.callbackUrl;
  return isMute ? `Replies cannot be sent to ${id}: channels.${id}.callbackUrl is not set.` : null;
}

export function requireChannel(config: Config, id: string): void {
  if (channelOf(config, id)) return;
  const known = Object.keys(config.channels).join(", ");
  const next = known ? `Try ${known}.` : "Add one under channels in the configuration.";
  throw new GatewayError("bad_request", `channel: there is no channel "${id}". ${next}`);
}
