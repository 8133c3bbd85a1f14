import type { Message, MessageOrigin, User, UserFromGetMe } from "grammy/types";
import { DEFAULT_ACCOUNT } from "../../sessions/origin";
import type { Inbound, InboundFile, Quote } from "../adapter";

type Sender = Pick<Inbound, "peerId" | "senderName" | "anonymous">;
type Written = Omit<Message, "reply_to_message">;

const fullName = (user: User): string => [user.first_name, user.last_name].join(" ").trim();

/** With the addresses that its links hide. */
function textOf({ text, caption, entities, caption_entities }: Written): string {
  const written = text ?? caption ?? "";
  let [linked, at] = ["", 0];
  for (const entity of entities ?? caption_entities ?? []) {
    if (entity.type !== "text_link" || entity.offset < at) continue;
    const end = entity.offset + entity.length;
    linked += `${written.slice(at, entity.offset)}[${written.slice(entity.offset, end)}](${entity.url})`;
    at = end;
  }
  return linked + written.slice(at);
}

function filesOf({ photo, document, voice, audio, video, video_note }: Written): InboundFile[] {
  const kinds = [
    // A photo's sizes come smallest first.
    [photo?.at(-1), "photo.jpg", "image/jpeg"],
    [document, "document", undefined],
    [voice, "voice.ogg", "audio/ogg"],
    [audio, "audio.mp3", "audio/mpeg"],
    [video ?? video_note, "video.mp4", "video/mp4"],
  ] as const;
  return kinds.flatMap(([found, name, mimeType]) => {
    if (!found) return [];
    const file = { file_name: name, mime_type: mimeType, ...found };
    return {
      name: file.file_name,
      mimeType: file.mime_type,
      bytes: file.file_size,
      ref: file.file_id,
    };
  });
}

/** Null for a bot. In a message on behalf of a chat, `from` is a stand-in that all such messages share. */
function senderOf({
  from,
  chat,
  sender_chat,
  author_signature,
  message_id,
}: Written): Sender | null {
  if (sender_chat?.id === chat.id) {
    // Nothing tells one anonymous admin from another, so each message has a sender of its own.
    const senderName = `Anonymous admin${author_signature ? ` (${author_signature})` : ""}`;
    return { peerId: `anonymous${chat.id}-${message_id}`, senderName, anonymous: true };
  }
  if (sender_chat) {
    return { peerId: String(sender_chat.id), senderName: sender_chat.title, anonymous: true };
  }
  return from && !from.is_bot ? { peerId: String(from.id), senderName: fullName(from) } : null;
}

function authorOf(origin: MessageOrigin): string | undefined {
  if (origin.type === "user") return fullName(origin.sender_user);
  if (origin.type === "hidden_user") return origin.sender_user_name;
  return (origin.type === "chat" ? origin.sender_chat : origin.chat).title;
}

function replyOf(me: User, { reply_to_message: to, external_reply, quote }: Message): Quote[] {
  if (external_reply && quote) {
    return [{ relation: "reply", author: authorOf(external_reply.origin), text: quote.text }];
  }
  // Every message in a topic counts as a reply to the topic's creation.
  if (!to || to.forum_topic_created) return [];
  const author = to.forward_origin
    ? authorOf(to.forward_origin)
    : (senderOf(to)?.senderName ?? to.from?.first_name);
  const isOwn = to.from?.id === me.id;
  return [
    { relation: "reply", author, isOwn, text: quote?.text ?? textOf(to), files: filesOf(to) },
  ];
}

/** Null for what is not a person's message, and for a command that names another bot. */
export function readMessage(channel: string, me: UserFromGetMe, message: Message): Inbound | null {
  const { chat, forward_origin: origin } = message;
  const sender = senderOf(message);
  const content = { text: textOf(message), files: filesOf(message) };
  if (!sender || (!content.text && content.files.length === 0)) return null;

  // A forward is someone else's, so it neither mentions the bot nor gives it a command.
  const { text: written, files } = origin ? { text: "", files: [] } : content;
  const quotes: Quote[] = origin
    ? [{ relation: "forward", author: authorOf(origin), ...content }]
    : replyOf(me, message);
  const [, addressee] = /^\/[\w-]+@(\w+)/.exec(written) ?? [];
  if (addressee && addressee.toLowerCase() !== me.username.toLowerCase()) return null;

  const rest = written.replace(new RegExp(`(?<![\\w/])@${me.username}\\b[,:]? ?`, "gi"), "");
  const common = {
    channel,
    accountId: DEFAULT_ACCOUNT,
    ...sender,
    messageId: String(message.message_id),
    // A plain reply in a supergroup has a thread id too.
    threadId: message.is_topic_message ? String(message.message_thread_id) : undefined,
    text: rest.trim() || written,
    files,
    quotes,
  };
  if (chat.type === "private") return { ...common, chatType: "direct" };
  const mentioned = rest !== written || addressee !== undefined || quotes.some((q) => q.isOwn);
  return {
    ...common,
    chatType: "group",
    groupId: String(chat.id),
    groupName: chat.title,
    mentioned,
  };
}
