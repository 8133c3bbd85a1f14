import type { Stored } from "./entries";
import type { Log } from "./log";
import type { RunResult, Session } from "./session";

export interface Draft {
  text: string;
  thinking: string;
}

/** What happens inside one conversation. */
export type ChatEvent =
  | { type: "entry.appended"; sessionId: string; entry: Stored }
  | { type: "queue.changed"; queued: { runId: string; text: string }[] }
  | { type: "run.started"; runId: string }
  | { type: "run.ended"; runId: string; result: RunResult }
  | { type: "draft.grew"; part: keyof Draft; delta: string }
  | { type: "draft.dropped" }
  | { type: "compaction.started" }
  | { type: "compaction.ended" };

export type SessionEvent =
  | { type: "session.changed"; session: Session; before?: Session }
  | { type: "session.removed"; session: Session };

/** A person's connections, or just one token's, may no longer do what they could. */
export interface AccessEvent {
  personId: string;
  tokenId?: string;
}

/** A new configuration is in force. */
export interface ConfigEvent {
  /** Whether anything differs at or below a path such as `session.incognito`. */
  changed: (path: string) => boolean;
}

type Listener<T> = (event: T, key?: string) => void;

/** Facts, announced after they are stored. A listener that throws never fails the announcer. */
export class Topic<T> {
  private readonly listeners = new Map<string | undefined, Set<Listener<T>>>();

  constructor(private readonly log: Log) {}

  /** With a key, hears only the events emitted under it. Returns the function that unsubscribes. */
  on(listener: Listener<T>, key?: string): () => void {
    const listeners = this.listeners.get(key) ?? new Set();
    this.listeners.set(key, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(key);
    };
  }

  emit(event: T, key?: string): void {
    if (key !== undefined) this.tell(this.listeners.get(key), event, key);
    this.tell(this.listeners.get(undefined), event, key);
  }

  private tell(listeners: Iterable<Listener<T>> = [], event: T, key?: string): void {
    for (const listener of listeners) {
      try {
        listener(event, key);
      } catch (err) {
        this.log.error({ err }, "event listener failed");
      }
    }
  }
}

export interface Events {
  chat: Topic<ChatEvent>;
  sessions: Topic<SessionEvent>;
  access: Topic<AccessEvent>;
  config: Topic<ConfigEvent>;
}

export const createEvents = (log: Log): Events => ({
  chat: new Topic(log),
  sessions: new Topic(log),
  access: new Topic(log),
  config: new Topic(log),
});
