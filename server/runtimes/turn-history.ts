import { type Active, readActive } from "../context/history";
import { type Target, deriveContext } from "../context/derive";
import { messageEntry } from "../core/entries";
import { type Message, isSilent } from "../core/messages";
import type { Session } from "../core/session";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";

/** A turn's hold on its session's active history, which a worker may compact at any moment. */
export class Thread {
  constructor(
    private readonly base: Base,
    private readonly sessions: Sessions,
    public active: Active,
  ) {}

  get session(): Session {
    return this.active.session;
  }

  async refresh(): Promise<void> {
    const session = await this.sessions.load(this.session.key);
    this.active = await readActive(this.base.stores.of(session.key), session, this.active);
  }

  /** Stores a message along with the size that the context then has. `refresh` brings it in. */
  async add(message: Message, target: Target): Promise<Session> {
    const { session, entries } = this.active;
    const entry = messageEntry(message, this.base.clock.now());
    const grown = { ...this.active, entries: [...entries, { ...entry, seq: Infinity }] };
    const totalTokens = deriveContext(grown, target).tokens;
    const isReply =
      message.role === "assistant" && message.stopReason !== "toolUse" && !isSilent(message);
    const change = { totalTokens, readBy: isReply ? [] : undefined };
    try {
      return (await this.sessions.append(session, entry, change)).session;
    } catch (error) {
      await this.refresh();
      if (this.session.boundaryId === session.boundaryId) throw error;
      return this.add(message, target);
    }
  }
}
