import type { Chat } from "../commands/chat";
import type { NoticeEntry } from "../core/entries";
import { isIncognito } from "../core/keys";
import type { Route } from "../core/session";
import type { Base } from "../store/base";
import { obstacleOn } from "./policy";
import type { Outbox } from "./outbox";

type Notice = Pick<NoticeEntry, "id" | "text">;

/** Copies notices to the chat: warnings and timed resets always, the rest by `notifyUser` or `/verbose`. */
export function relayNotices(
  { config, events, stores, log }: Base,
  chat: Chat,
  outbox: Outbox,
): void {
  const failed = (err: unknown): void => log.warn({ err }, "a notice was not relayed");

  async function post(key: string, route: Route | null, { id, text }: Notice): Promise<void> {
    if (!route || obstacleOn(config(), route.channel)) return;
    await outbox.post({ id: `notice-${id}`, key, route, text });
  }

  async function relay(key: string, notice: NoticeEntry): Promise<void> {
    const { sessions, inbox } = stores.durable;
    const session = await sessions.load(key);
    const { notifyUser } = config().agents.defaults.compaction;
    if (!session || !(notice.level === "warning" || session.verbose || notifyUser)) return;
    // A turn under way may have come from elsewhere than the session's last route.
    const { route } = (await inbox.unfinished()).find((run) => run.key === key) ?? session;
    await post(key, route, notice);
  }

  chat.onRenewal(({ key, route }, notice) => post(key, route, notice).catch(failed));

  events.chat.on((event, key) => {
    if (event.type !== "entry.appended" || event.entry.type !== "notice") return;
    // A command's answer goes out as its reply.
    if (event.entry.command || !key || isIncognito(key)) return;
    relay(key, event.entry).catch(failed);
  });
}
