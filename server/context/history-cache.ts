import { LRUCache } from "lru-cache";
import { type Active, readActive } from "./history";
import type { Session } from "../core/session";
import type { Base } from "../store/base";

const MOST_BYTES = 16 * 1024 * 1024;
const MOST_SESSIONS = 200;

/** Roughly. `activeBytes` leaves out what the latest compaction kept, which can be large images. */
function sizeOf({ session, entries }: Active): number {
  let length = 1;
  for (const { message } of entries) {
    for (const block of message.content) {
      if (block.type === "text") length += block.text.length;
      if (block.type === "image") length += block.data.length;
    }
  }
  return Math.max(length, session.activeBytes);
}

/** Keeps what recent turns read of their histories, so that the next reads only what is new. */
export class Readings {
  private readonly recent = new LRUCache<string, Active>({
    max: MOST_SESSIONS,
    maxSize: MOST_BYTES,
    sizeCalculation: sizeOf,
  });

  constructor(private readonly base: Base) {
    // What was reset or deleted must not linger here, least of all an incognito thread.
    base.events.sessions.on(({ type, session: { key, generation } }) => {
      const isSame = this.recent.peek(key)?.session.generation === generation;
      if (type === "session.removed" || !isSame) this.recent.delete(key);
    });
  }

  async read(session: Session): Promise<Active> {
    const { key } = session;
    const active = await readActive(this.base.stores.of(key), session, this.recent.get(key));
    this.recent.set(key, active);
    return active;
  }
}
