import { Api, GrammyError, HttpError } from "grammy";
import type { ConfigOf } from "../config/channels";
import { explain } from "../core/errors";
import { type CreateAdapter, NotSent } from "./adapter";
import { networkCode, unsentIfUnreachable } from "./network";
import { type Outage, stayConnected } from "./reconnect";
import { readMessage, toHtml } from "./telegram-text";

const POLL_SECONDS = 30;

/** grammY declares a polyfill's signal, and works with Node's. */
type Signal = Parameters<Api["getMe"]>[0];

const waitOf = ({ parameters }: GrammyError): number => (parameters.retry_after ?? 0) * 1000;

function outageOf(id: string, error: unknown): Outage {
  if (error instanceof HttpError) {
    return { cause: `Telegram cannot be reached (${networkCode(error.error)}).` };
  }
  if (!(error instanceof GrammyError)) return { cause: explain(error) };
  switch (error.error_code) {
    // A token of the wrong shape makes an address that does not exist.
    case 404:
    case 401:
      return {
        cause: `Telegram rejects the token. Copy it from @BotFather into channels.${id}.botToken.`,
        fatal: true,
      };
    case 409:
      return {
        cause: "Another program takes this bot's messages. Stop it, or delete the bot's webhook.",
      };
    default:
      return { cause: `Telegram answered ${error.error_code}.`, afterMs: waitOf(error) };
  }
}

function sendFailure(error: unknown): unknown {
  if (error instanceof HttpError) return unsentIfUnreachable("Telegram", error.error);
  if (!(error instanceof GrammyError) || error.error_code >= 500) return error;
  const retry = error.error_code === 429 ? { afterMs: waitOf(error) } : undefined;
  // What follows a second colon or a quotation mark can quote the message.
  const [reason] = /^[^:"]*(:[^:"]*)?/.exec(error.description) ?? [];
  return new NotSent(`Telegram refused it (${reason?.trim()}).`, retry);
}

/** Polls, so that the gateway needs no public address. */
export const createTelegramAdapter: CreateAdapter<ConfigOf<"telegram">> = (config, host) => {
  const api = new Api(config.botToken, {
    apiRoot: config.apiRoot,
    timeoutSeconds: POLL_SECONDS + 15,
    // The library's own agent would pass by a proxy, which the global one knows of.
    baseFetchConfig: { agent: undefined },
  });
  // Asking from this offset confirms all before it, so it moves only once a message is stored.
  let offset: number | undefined;

  async function poll(signal: Signal, connected: () => void): Promise<never> {
    const me = await api.getMe(signal);
    // The first poll returns at once, and shows whether another program holds the bot.
    for (let timeout = 0; ; timeout = POLL_SECONDS) {
      const updates = await api.getUpdates(
        { offset, timeout, allowed_updates: ["message"] },
        signal,
      );
      if (timeout === 0) connected();
      // After a quiet week Telegram numbers updates afresh, perhaps below the old offset.
      if (updates.length === 0) offset = undefined;
      for (const { update_id, message } of updates) {
        const inbound = message && readMessage(host.id, me, message);
        if (inbound) await host.receive(inbound);
        offset = update_id + 1;
      }
    }
  }

  return {
    maxLength: 4096,
    ...stayConnected(host, (signal, connected) =>
      poll(signal as Signal, connected).catch((error: unknown) => outageOf(host.id, error)),
    ),

    async send({ route: { to, threadId }, text }) {
      const options = {
        parse_mode: "HTML",
        message_thread_id: threadId === undefined ? undefined : Number(threadId),
        // A preview would fetch an address that the model chose.
        link_preview_options: { is_disabled: true },
      } as const;
      await api.sendMessage(to, toHtml(text), options).catch((error: unknown) => {
        throw sendFailure(error);
      });
    },
  };
};
