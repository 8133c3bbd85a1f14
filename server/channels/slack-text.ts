import { DEFAULT_ACCOUNT } from "../sessions/origin";
import type { Inbound } from "./adapter";
import { noteAttachment } from "./attachments";
import { type Dialect, escapeMarkup, renderMarkdown } from "./markup";

/** Every mention is written in angle brackets, so escaped text can hold none. */
const MRKDWN: Dialect = {
  text: escapeMarkup,
  code: (text) => `\`${escapeMarkup(text)}\``,
  block: (text) => `\`\`\`\n${escapeMarkup(text)}\n\`\`\``,
  bold: (inner) => `*${inner}*`,
  italic: (inner) => `_${inner}_`,
  struck: (inner) => `~${inner}~`,
  quote: (inner) => inner.replace(/^/gm, "> "),
  link(url, inner) {
    const address = escapeMarkup(url).replaceAll("|", "%7C");
    return inner === address ? `<${address}>` : `<${address}|${inner}>`;
  },
};

export const toMrkdwn = (markdown: string): string => renderMarkdown(markdown, MRKDWN);

function fromMrkdwn(text: string): string {
  const unwrapped = text.replace(
    /<([^<>|]*)(?:\|([^<>]*))?>/g,
    (_, target: string, label?: string) => {
      if (/^[@#!]/.test(target))
        return target.replace("!", "@").charAt(0) + (label?.replace(/^@/, "") || target.slice(1));
      return !label || target.endsWith(label) ? (label ?? target) : `[${label}](${target})`;
    },
  );
  return unwrapped.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

export interface MessageEvent {
  subtype?: string;
  bot_id?: string;
  user?: string;
  channel: string;
  channel_type: string;
  text?: string;
  ts: string;
  thread_ts?: string;
  parent_user_id?: string;
}

export type SlashCommand = Record<
  "text" | "user_id" | "team_id" | "channel_id" | "channel_name" | "trigger_id",
  string
>;

/** The other subtypes are edits, joins and the like. */
const WRITTEN = [undefined, "file_share", "thread_broadcast"];

/** Null for what is not a person's message. */
export function readMessage(
  channel: string,
  botId: string,
  teamId: string,
  event: MessageEvent,
): Inbound | null {
  const { user, subtype, text: written = "" } = event;
  if (!user || user === botId || event.bot_id || !WRITTEN.includes(subtype)) return null;
  const rest = written.replace(new RegExp(`<@${botId}(\\|[^>]*)?>[,:]? ?`, "g"), "");
  const text = noteAttachment(fromMrkdwn(rest.trim() || written), subtype === "file_share");
  if (!text) return null;
  const common = { channel, accountId: DEFAULT_ACCOUNT, peerId: user, teamId, text };
  const message = { ...common, messageId: event.ts, threadId: event.thread_ts };
  if (event.channel_type === "im") return { ...message, chatType: "direct" };
  return {
    ...message,
    chatType: event.channel_type === "mpim" ? "group" : "channel",
    groupId: event.channel,
    mentioned: rest !== written || event.parent_user_id === botId,
  };
}

/** Slack keeps what starts with a slash for itself, so `/tacet status` stands for `/status`. */
export function readSlashCommand(channel: string, command: SlashCommand): Inbound {
  const common = {
    channel,
    accountId: DEFAULT_ACCOUNT,
    peerId: command.user_id,
    teamId: command.team_id,
    messageId: command.trigger_id,
    text: `/${fromMrkdwn(command.text).trim().replace(/^\//, "") || "help"}`,
  };
  if (command.channel_id.startsWith("D")) return { ...common, chatType: "direct" };
  const chatType = command.channel_name.startsWith("mpdm-") ? "group" : "channel";
  return { ...common, chatType, groupId: command.channel_id, mentioned: true };
}
