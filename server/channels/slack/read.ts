import type { ConversationsRepliesResponse } from "@slack/web-api";
import { DEFAULT_ACCOUNT } from "../../sessions/origin";
import type { Inbound, InboundFile, Quote } from "../adapter";
import { fromMrkdwn } from "./mrkdwn";

interface File {
  id?: string;
  name?: string;
  mimetype?: string;
  subtype?: string;
  size?: number;
}

/** A message that someone shares comes as one of these, and so does much of what other apps post. */
interface Attachment {
  is_msg_unfurl?: boolean;
  author_name?: string;
  text?: string;
  files?: File[];
}

export interface MessageEvent {
  subtype?: string;
  bot_id?: string;
  user?: string;
  channel: string;
  channel_type: string;
  text?: string;
  files?: File[];
  attachments?: Attachment[];
  ts: string;
  thread_ts?: string;
  parent_user_id?: string;
}

export type SlashCommand = Record<
  "text" | "user_id" | "team_id" | "channel_id" | "channel_name" | "trigger_id",
  string
>;

export interface BlockActions {
  user: { id: string };
  channel: { id: string };
  message: { thread_ts?: string };
  /** Missing in other kinds of interaction. */
  actions?: { value: string }[];
}

/** The other subtypes are edits, joins and the like. */
const WRITTEN = [undefined, "file_share", "thread_broadcast"];

const filesOf = (files: File[] = []): InboundFile[] =>
  files.map(({ id = "", name = "file", mimetype, subtype, size }) => ({
    name,
    // A voice clip can have a video's type.
    mimeType: subtype === "slack_audio" ? mimetype?.replace("video/", "audio/") : mimetype,
    bytes: size,
    ref: id,
  }));

const sharedIn = ({ attachments = [] }: MessageEvent): Quote[] =>
  attachments
    .filter(({ is_msg_unfurl }) => is_msg_unfurl)
    .map(({ author_name: author, text = "", files }) => ({
      relation: "forward",
      author,
      text: fromMrkdwn(text),
      files: filesOf(files),
    }));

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
  const text = fromMrkdwn(rest.trim() || written);
  const [files, quotes] = [filesOf(event.files), sharedIn(event)];
  if (!text && files.length + quotes.length === 0) return null;
  const common = { channel, accountId: DEFAULT_ACCOUNT, peerId: user, teamId, text, files, quotes };
  const message = { ...common, messageId: event.ts, threadId: event.thread_ts };
  if (event.channel_type === "im") return { ...message, chatType: "direct" };
  return {
    ...message,
    chatType: event.channel_type === "mpim" ? "group" : "channel",
    groupId: event.channel,
    mentioned: rest !== written || event.parent_user_id === botId,
  };
}

interface Readers {
  botId: string;
  peerId: string;
  nameOf(user: string): Promise<string | undefined>;
}

/**
 * A reply in a thread does not say which message it means. So it quotes the one that the thread
 * hangs from, and the one just before it if a colleague wrote that.
 */
export function readThread(
  { messages = [], has_more }: ConversationsRepliesResponse,
  readers: Readers,
): Promise<Quote[]> {
  const { botId, peerId } = readers;
  const [parent, ...replies] = messages;
  const previous = has_more ? undefined : replies.at(-1);
  const isColleagues = previous && ![botId, peerId].includes(previous.user ?? "");
  const hasAnswered = replies.some(({ user }) => user === botId);
  const quoted = [parent, isColleagues ? previous : undefined].filter((each) => each !== undefined);
  return Promise.all(
    quoted.map(async (message) => ({
      relation: "reply" as const,
      author: message.bot_profile?.name ?? (message.user && (await readers.nameOf(message.user))),
      isOwn: message.user === botId,
      text: fromMrkdwn(
        [message, ...(message.attachments ?? [])].flatMap(({ text }) => text || []).join("\n"),
      ),
      files: message === parent && hasAnswered ? [] : filesOf(message.files),
    })),
  );
}

/** Slack keeps what starts with a slash for itself, so `/tacet status` stands for `/status`. */
export function readSlashCommand(channel: string, command: SlashCommand): Inbound {
  const common = {
    channel,
    accountId: DEFAULT_ACCOUNT,
    peerId: command.user_id,
    teamId: command.team_id,
    messageId: command.trigger_id,
    sentOnce: true,
    text: `/${fromMrkdwn(command.text).trim().replace(/^\//, "") || "help"}`,
  };
  if (command.channel_id.startsWith("D")) return { ...common, chatType: "direct" };
  const chatType = command.channel_name.startsWith("mpdm-") ? "group" : "channel";
  return { ...common, chatType, groupId: command.channel_id, mentioned: true };
}
