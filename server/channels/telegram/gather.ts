import { isEqual, uniqWith } from "es-toolkit";
import type { Message } from "grammy/types";
import type { Inbound } from "../adapter";

/** Telegram's apps cut a long text at a break between here and 4,096 characters. */
const CUT_LENGTH = 2000;
const WAIT_MS = 1500;
/** Its dates are in whole seconds. They keep apart what an outage delivers together. */
const APART_SECONDS = 2;

interface Batch {
  last: Message;
  inbound: Inbound;
  timer?: NodeJS.Timeout;
  /** Hands it on, and settles `taken`. */
  close: () => void;
  taken: Promise<void>;
}

const mayBeCut = ({ text = "" }: Message): boolean => text.length >= CUT_LENGTH;

const mayGoOn = (message: Message): boolean =>
  mayBeCut(message) || Boolean(message.media_group_id ?? message.forward_origin);

function continues(last: Message, next: Message): boolean {
  if (next.media_group_id && next.media_group_id === last.media_group_id) return true;
  if (next.date - last.date > APART_SECONDS) return false;
  // A comment on what is forwarded comes as a message of its own, just ahead of it.
  if (next.forward_origin) return !last.text?.startsWith("/");
  return mayBeCut(last) && next.text !== undefined && !/^\/[\w@]+$/.test(next.text);
}

const join = (first: Inbound, next: Inbound): Inbound => ({
  ...first,
  text: [first.text, next.text].filter(Boolean).join("\n"),
  files: [first, next].flatMap(({ files = [] }) => files),
  quotes: uniqWith(
    [first, next].flatMap(({ quotes = [] }) => quotes),
    isEqual,
  ),
  mentioned: first.mentioned || next.mentioned,
});

/** Puts together what someone sent as one: a paste that Telegram split, an album, several forwards. */
export class Gatherer {
  private readonly open = new Map<string, Batch>();

  constructor(private readonly receive: (message: Inbound) => Promise<void>) {}

  /** Settles as `receive` does for the whole that this is a part of. */
  add(message: Message, inbound: Inbound): Promise<void> {
    const sender = (message.sender_chat ?? message.from)?.id;
    const key = [message.chat.id, inbound.threadId, sender, message.author_signature].join();
    let batch = this.open.get(key);
    if (batch && continues(batch.last, message)) {
      clearTimeout(batch.timer);
      Object.assign(batch, { last: message, inbound: join(batch.inbound, inbound) });
    } else {
      batch?.close();
      batch = this.begin(key, message, inbound);
    }
    batch.timer = setTimeout(batch.close, mayGoOn(message) ? WAIT_MS : 0);
    return batch.taken;
  }

  /** Telegram sends again what was not confirmed, so nothing is lost with it. */
  clear(): void {
    for (const { timer } of this.open.values()) clearTimeout(timer);
    this.open.clear();
  }

  private begin(key: string, last: Message, inbound: Inbound): Batch {
    let settle: (outcome: Promise<void>) => void;
    const batch: Batch = {
      last,
      inbound,
      taken: new Promise((resolve) => (settle = resolve)),
      close: () => {
        clearTimeout(batch.timer);
        this.open.delete(key);
        settle(this.receive(batch.inbound));
      },
    };
    this.open.set(key, batch);
    return batch;
  }
}
