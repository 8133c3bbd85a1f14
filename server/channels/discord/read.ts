import type { REST } from "@discordjs/rest";
import {
  type APIChannel,
  type APIMessage,
  type APIRole,
  ChannelType,
  type GatewayMessageCreateDispatchData as Message,
  MessageType,
  Routes,
} from "discord-api-types/v10";
import { DEFAULT_ACCOUNT } from "../../sessions/origin";
import type { Inbound, InboundFile, Quote } from "../adapter";
import { remembered } from "../cache";

type Content = Pick<APIMessage, "content" | "attachments" | "embeds">;

const THREADS = [
  ChannelType.PublicThread,
  ChannelType.PrivateThread,
  ChannelType.AnnouncementThread,
];

const filesOf = ({ attachments }: Content): InboundFile[] =>
  attachments.map(({ filename, content_type, size, url }) => ({
    name: filename,
    mimeType: content_type,
    bytes: size,
    ref: url,
  }));

/** Other bots say much of what they post in embeds. */
function quoted(contents: Content[]): Pick<Quote, "text" | "files"> {
  const lines = contents.flatMap(({ content, embeds }) => [
    content,
    ...embeds.flatMap(({ title, description }) => [title, description]),
  ]);
  return { text: lines.filter(Boolean).join("\n"), files: contents.flatMap(filesOf) };
}

const forwardedIn = ({
  message_snapshots = [],
}: Pick<APIMessage, "message_snapshots">): Content[] =>
  message_snapshots.map(({ message }) => message);

function quotesOf(botId: string, message: Message): Quote[] {
  const forwarded = forwardedIn(message);
  // Discord does not say who wrote what is forwarded.
  if (forwarded.length > 0) return [{ relation: "forward", ...quoted(forwarded) }];
  const to = message.referenced_message;
  if (!to) return [];
  const author = to.author.global_name ?? to.author.username;
  const isOwn = to.author.id === botId;
  return [{ relation: "reply", author, isOwn, ...quoted([to, ...forwardedIn(to)]) }];
}

/** The function gives null for what is not a person's message. */
export function messageReader(
  channel: string,
  rest: REST,
): (botId: string, message: Message) => Promise<Inbound | null> {
  const channelOf = remembered((id) => rest.get(Routes.channel(id)) as Promise<APIChannel>);
  const rolesOf = remembered((id) => rest.get(Routes.guildRoles(id)) as Promise<APIRole[]>);

  /** Autocomplete offers the bot's own role under the bot's name, and people pick either. */
  async function mentionOf(botId: string, { content, guild_id }: Message): Promise<RegExp> {
    const roles = guild_id && content.includes("<@&") ? await rolesOf(guild_id) : [];
    const own = roles.filter(({ tags }) => tags?.bot_id === botId).map(({ id }) => `&${id}`);
    return new RegExp(`<@(${[`!?${botId}`, ...own].join("|")})>[,:]? ?`, "g");
  }

  return async (botId, message) => {
    const { author, content, channel_id, guild_id: guildId, mentions } = message;
    if (author.bot || ![MessageType.Default, MessageType.Reply].includes(message.type)) return null;
    const bare = content.replace(await mentionOf(botId, message), "");
    const [files, quotes] = [filesOf(message), quotesOf(botId, message)];
    if (!content && files.length + forwardedIn(message).length === 0) return null;
    const common = {
      channel,
      accountId: DEFAULT_ACCOUNT,
      peerId: author.id,
      senderName: message.member?.nick ?? author.global_name ?? author.username,
      messageId: message.id,
      sentOnce: true,
      text: bare.trim() || content,
      files,
      quotes,
    };
    if (!guildId) return { ...common, chatType: "direct" };

    const here = await channelOf(channel_id);
    const parent = THREADS.includes(here.type) && "parent_id" in here && here.parent_id;
    const groupName = (parent ? await channelOf(parent) : here).name ?? undefined;
    const place = parent ? { groupId: parent, threadId: channel_id } : { groupId: channel_id };
    const mentioned =
      bare !== content || mentions.some(({ id }) => id === botId) || quotes.some((q) => q.isOwn);
    return { ...common, ...place, chatType: "channel", guildId, groupName, mentioned };
  };
}
