import { type Target, deriveContext } from "../context/derive";
import { type ActiveHistory, readActive } from "../context/history";
import type { Clock } from "../core/clock";
import { messageEntry } from "../core/entries";
import { type Message, isSilent } from "../core/messages";
import { overdue } from "../core/pace";
import type { Session } from "../core/session";
import type { Sessions } from "../sessions/sessions";
import type { Appended } from "../store/entry-rows";
import type { SessionStores } from "../store/stores";

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  sessions: Sessions;
}

/** A session's active history as a turn sees it. A worker may compact it at any moment. */
export class TurnHistory {
  /** The newest reply that this turn has stored. */
  lastReply?: Appended;
  /** The ids of the files that this turn's tools gave, by name. A compaction leaves them here. */
  readonly given = new Map<string, string>();

  constructor(
    private readonly deps: Dependencies,
    public active: ActiveHistory,
  ) {
    const request = active.entries.findLastIndex(({ message }) => message.role === "user");
    for (const { message } of active.entries.slice(request + 1)) this.noteFiles(message);
  }

  get session(): Session {
    return this.active.session;
  }

  async refresh(): Promise<void> {
    const session = await this.deps.sessions.load(this.session.key);
    this.active = await readActive(this.deps.stores.of(session.key), session, this.active);
  }

  /** Stores a message along with the size that the context then has. `refresh` brings it in. */
  async add(message: Message, target: Target): Promise<Session> {
    await overdue();
    const { session, entries } = this.active;
    const entry = messageEntry(message, this.deps.clock.now());
    const grown = { ...this.active, entries: [...entries, { ...entry, seq: Infinity }] };
    const totalTokens = deriveContext(grown, target).tokens;
    const isReply =
      message.role === "assistant" && message.stopReason !== "toolUse" && !isSilent(message);
    const change = { totalTokens, readBy: isReply ? [] : undefined };
    try {
      const appended = await this.deps.sessions.append(session, entry, change);
      if (message.role === "assistant") this.lastReply = appended;
      this.noteFiles(message);
      return appended.session;
    } catch (error) {
      await this.refresh();
      if (this.session.boundaryId === session.boundaryId) throw error;
      return this.add(message, target);
    }
  }

  private noteFiles(message: Message): void {
    if (message.role !== "toolResult") return;
    for (const { file, fileName } of message.content) {
      if (file && fileName) this.given.set(fileName, file.id);
    }
  }
}
