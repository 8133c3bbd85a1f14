import { LRUCache } from "lru-cache";
import type { Events } from "../core/events";
import type { Session } from "../core/session";
import type { SessionStores } from "../store/stores";
import { type ActiveHistory, readActive } from "./history";

const MOST_BYTES = 16 * 1024 * 1024;
const MOST_SESSIONS = 2000;
/** After its last turn. Otherwise conversations that have ended would fill it for good. */
const KEPT_MS = 10 * 60_000;

/** Roughly. `activeBytes` leaves out what the latest compaction kept, which can be large images. */
function sizeOf({ session, entries }: ActiveHistory): number {
  let length = 1;
  for (const { message } of entries) {
    for (const block of message.content) {
      if (block.type === "text") length += block.text.length;
      if (block.type === "image") length += block.data.length;
    }
  }
  return Math.max(length, session.activeBytes);
}

interface Dependencies {
  events: Events;
  stores: SessionStores;
}

/** Keeps what recent turns read of their histories, so that the next reads only what is new. */
export class HistoryCache {
  private readonly recent = new LRUCache<string, ActiveHistory>({
    max: MOST_SESSIONS,
    maxSize: MOST_BYTES,
    sizeCalculation: sizeOf,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly deps: Dependencies) {
    // What was reset or deleted must not linger here, least of all an incognito thread.
    deps.events.sessions.on(({ type, session: { key, generation } }) => {
      const isSame = this.recent.peek(key)?.session.generation === generation;
      if (type === "session.removed" || !isSame) this.recent.delete(key);
    });
  }

  async read(session: Session): Promise<ActiveHistory> {
    const { key } = session;
    const active = await readActive(this.deps.stores.of(key), session, this.recent.get(key));
    this.recent.set(key, active);
    return active;
  }
}
