import { channelOf } from "../config/channels";
import type { NoticeEntry } from "../core/entries";
import { isIncognito } from "../core/keys";
import type { Base } from "../store/base";
import type { Outbox } from "./outbox";

/** Copies notices to the chat, where `notifyUser` or `/verbose` asks for them. */
export function relayNotices({ config, events, stores, log }: Base, outbox: Outbox): void {
  async function relay(key: string, { id, text }: NoticeEntry): Promise<void> {
    const { sessions, inbox } = stores.durable;
    const session = await sessions.load(key);
    if (!session || !(session.verbose || config().agents.defaults.compaction.notifyUser)) return;
    // A turn under way may have come from elsewhere than the session's last route.
    const { route } = (await inbox.unfinished()).find((run) => run.key === key) ?? session;
    const channel = route && channelOf(config(), route.channel);
    if (!channel?.enabled || (channel.type === "http" && !channel.callbackUrl)) return;
    if (route) await outbox.post({ id: `notice-${id}`, key, route, text });
  }

  events.chat.on((event, key) => {
    if (event.type !== "entry.appended" || event.entry.type !== "notice") return;
    // A command's answer goes out as its reply.
    if (event.entry.command || !key || isIncognito(key)) return;
    relay(key, event.entry).catch((err: unknown) => log.warn({ err }, "a notice was not relayed"));
  });
}
