import type { Agent } from "../runtimes/agent";
import type { Compactor } from "../context/compaction/compactor";
import type { NoticeEntry } from "../core/entries";
import { type UserMessage, isHumanMessage, textBlock, typedTextOf } from "../core/messages";
import type { RunResult, Session } from "../core/session";
import { oneLine } from "../core/text";
import type { Endings } from "../sessions/endings";
import { dueReset, interaction } from "../sessions/reset";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Run } from "../store/runs";

const MOST_ATTEMPTS = 10;
const TITLE_LENGTH = 60;

/** Awaited before the run leaves the inbox, so that what it stores outlives a crash. */
export type FinishListener = (session: Session, run: Run, result: RunResult) => Promise<void>;

/** Hears of the notice that opens a new session, with the run whose message brought that about. */
export type RenewalListener = (run: Run, notice: Pick<NoticeEntry, "id" | "text">) => Promise<void>;

function merge([first, ...rest]: UserMessage[]): UserMessage | undefined {
  const followUps = rest.flatMap(({ author, content }) => [
    textBlock(author && author.id !== first?.author?.id ? `\n[${author.name}]` : "\n"),
    ...content,
  ]);
  return first && { ...first, content: [...first.content, ...followUps] };
}

/** Made by code, so that no model is asked and nothing leaves the session's store. */
const titleOf = (message: UserMessage): string | undefined =>
  oneLine(/[\p{L}\p{N}].*/u.exec(typedTextOf(message))?.[0] ?? "", TITLE_LENGTH) ||
  message.content[0]?.fileName;

/** One turn from the inbox to its result. The caller holds the session's lane. */
export class Turns {
  readonly listeners: FinishListener[] = [];
  readonly renewalListeners: RenewalListener[] = [];

  constructor(
    private readonly base: Base,
    private readonly sessions: Sessions,
    private readonly endings: Endings,
    private readonly compactor: Compactor,
    private readonly agent: Agent,
  ) {}

  readonly take = async (runs: [Run, ...Run[]], signal: AbortSignal): Promise<RunResult> => {
    const [run] = runs;
    const { inbox } = this.base.stores.of(run.key);
    const session = await this.start(runs);
    const result =
      run.attempts < MOST_ATTEMPTS
        ? await this.agent.run(session, signal, run.attempts > 0)
        : await this.abandon(session);
    for (const listener of this.listeners) await listener(session, run, result);
    for (const each of runs) await inbox.finish(each, result);
    return result;
  };

  /** Applies the reset policy as of the time that a person's message arrived. */
  async renewIfDue(session: Session, run: Run): Promise<Session> {
    const endReason = dueReset(this.base.config(), session, run.receivedAt);
    if (!endReason) return session;
    await this.compactor.cancel(session.key);
    const renewed = await this.endings.renew(await this.sessions.load(session.key), { endReason });
    const cause = endReason === "daily" ? "It is a new day" : "The chat was idle";
    const text = `${cause}, so a new session has started.`;
    const noted = await this.sessions.notify(renewed, { text });
    for (const listener of this.renewalListeners) await listener(run, { id: noted.entry.id, text });
    return noted.session;
  }

  private async start(runs: [Run, ...Run[]]): Promise<Session> {
    const [{ key, route }] = runs;
    const found = await this.sessions.load(key);
    const message = merge(runs.flatMap((run) => run.message ?? []));
    if (!message) return found;

    const byPerson = isHumanMessage(message);
    const session = byPerson ? await this.renewIfDue(found, runs[0]) : found;
    const isUntitled = session.label === null && ["dashboard", "openai"].includes(session.kind);
    const change = byPerson
      ? {
          ...interaction(session, Math.max(...runs.map((run) => run.receivedAt))),
          label: isUntitled ? titleOf(message) : undefined,
          route: route ?? undefined,
        }
      : {};
    const { inbox } = this.base.stores.of(key);
    const started = await inbox.start(session, runs, message, change, this.base.clock.now());
    return this.sessions.announceEntry(started).session;
  }

  private async abandon(session: Session): Promise<RunResult> {
    const error = `The gateway stopped ${MOST_ATTEMPTS} times while answering this message, so it was given up.`;
    await this.sessions.notify(session, { level: "warning", text: error });
    return { status: "error", reply: "", error };
  }
}
