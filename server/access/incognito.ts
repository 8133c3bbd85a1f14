import { Mutex } from "async-mutex";
import formatBytes from "bytes";
import type { Config } from "../config/schema";
import type { Actor } from "../core/actor";
import { GatewayError } from "../core/errors";
import type { Session } from "../core/session";
import type { Base } from "../store/base";

// What an empty thread is taken to hold, so that their number is bounded too.
const THREAD_BYTES = 1024;

export const expiryOf = (config: Config, session: Session): number | null =>
  session.incognito ? session.lastInteractionAt + config.session.incognito.idleTtl : null;

export function requireIncognitoAllowed(config: Config, actor: Actor): void {
  if (actor.mayGoIncognito) return;
  const { allow } = config.session.incognito;
  const reasons = {
    off: "Incognito is switched off on this gateway.",
    admins: "Only admins can start an incognito thread here, and only in the Control UI.",
    members: "An incognito thread can only be started in the Control UI.",
  };
  throw new GatewayError("forbidden", reasons[allow]);
}

/** Bounds the memory that incognito threads hold. Nothing is ever evicted to make room. */
export class IncognitoQuota {
  private readonly lock = new Mutex();

  constructor(private readonly base: Base) {}

  /** Runs `store` if there is room for the bytes. A durable session always has room. */
  admit<T>(
    { incognito, ownerId }: Pick<Session, "incognito" | "ownerId">,
    bytes: number,
    store: () => Promise<T>,
  ): Promise<T> {
    if (!incognito) return store();
    return this.lock.runExclusive(async () => {
      const { maxBytesPerUser, maxBytes } = this.base.config().session.incognito;
      if ((await this.used(ownerId ?? undefined)) + bytes > maxBytesPerUser) {
        const limit = `${formatBytes(maxBytesPerUser)} (session.incognito.maxBytesPerUser)`;
        const message = `Your incognito threads may hold ${limit}. End one to make room.`;
        throw new GatewayError("too_large", message);
      }
      if ((await this.used()) + bytes > maxBytes) {
        const limit = `${formatBytes(maxBytes)} (session.incognito.maxBytes)`;
        const message = `The gateway's memory for incognito threads, ${limit}, is full. End one, or try later.`;
        throw new GatewayError("too_large", message);
      }
      return store();
    });
  }

  private async used(ownerId?: string): Promise<number> {
    const { sessions, bytes } = await this.base.stores.memory.sessions.usage(ownerId);
    return bytes + sessions * THREAD_BYTES;
  }
}
