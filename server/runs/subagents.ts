import { randomUUID } from "node:crypto";
import { readActive } from "../context/history";
import type { Entry } from "../core/entries";
import { GatewayError } from "../core/errors";
import { isIncognito, sessionKey } from "../core/keys";
import { userMessage } from "../core/messages";
import type { RunResult, Session } from "../core/session";
import { oneLine } from "../core/text";
import type { Models } from "../models/models";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import { bytesOf } from "../store/entry-rows";
import { type Task, outcomeOf } from "../store/tasks";
import type { Delegates } from "../tools/delegate";
import { fitPage } from "../context/pages";
import type { Chat } from "../commands/chat";
import type { Controls } from "./controls";

const MOST_AT_ONCE = 5;
/** A report starts a turn, which can spawn again, so without this two models could go on for ever. */
const MOST_UNASKED = 20;
const DAY_MS = 86_400_000;

/** Starts sub-agents, and brings their reports to the sessions that started them. */
export class Subagents {
  constructor(
    private readonly base: Base,
    private readonly services: {
      sessions: Sessions;
      models: Models;
      chat: Chat;
      controls: Controls;
    },
  ) {
    // A child's run outlives a restart in the inbox, and so its report does too.
    services.chat.onFinish(async (session, run, result) => {
      if (session.kind !== "subagent") return;
      const [task] = await base.stores.of(session.key).tasks.unfinished({ childKey: session.key });
      if (task && task.id === run.idempotencyKey) await this.finish(task, session, result);
    });
    services.chat.onRenewal(async ({ key }) => {
      if (isIncognito(key)) await services.controls.removeSubagents(key);
    });
  }

  readonly spawn: Delegates["spawn"] = async (parent, { task: text, fork }, signal) => {
    const { chat, controls } = this.services;
    const { tasks } = this.base.stores.of(parent.key);
    const request = { kind: "subagent", requesterKey: parent.key } as const;
    if ((await tasks.unfinished(request)).length >= MOST_AT_ONCE) {
      const message = `${MOST_AT_ONCE} sub-agents are at work already. Wait for a report.`;
      throw new GatewayError("too_many", message);
    }
    // The count lapses, since heartbeats may work for weeks in a session where nobody writes.
    const since = Math.max(parent.lastInteractionAt, this.base.clock.now() - DAY_MS);
    if ((await tasks.countSince(request, since)) >= MOST_UNASKED) {
      const message = `${MOST_UNASKED} sub-agents have been started since a person last wrote. Say what you have so far, and ask whether to go on.`;
      throw new GatewayError("too_many", message);
    }

    const child = await this.createChild(parent, text, fork ? await this.contextOf(parent) : []);
    const { id } = await tasks.add({ ...request, childKey: child.key }, this.base.clock.now());
    const submission = { message: userMessage(`Your task: ${text}`), idempotencyKey: id };
    const { runId } = await chat.submit(child, submission).catch(async (error: unknown) => {
      await controls.remove(child, { archive: false });
      throw error;
    });
    await tasks.start(id, runId);
    // A stop that came meanwhile has not seen this child.
    if (signal.aborted) await controls.stop(child.key);
    return child;
  };

  /** Call before the inbox is resumed. A crash can fall between a task's record and its run. */
  async markLost(): Promise<void> {
    const { tasks, inbox } = this.base.stores.durable;
    for (const { id, childKey } of await tasks.unfinished({ kind: "subagent" })) {
      const run = await inbox.findRepeat(childKey, id);
      if (!run || run.result) await tasks.finish(id, "lost", this.base.clock.now());
    }
  }

  /** What the parent's model sees, without the step that is spawning. */
  private async contextOf(parent: Session): Promise<Entry[]> {
    const { boundary, entries } = await readActive(this.base.stores.of(parent.key), parent);
    const step = entries.findLastIndex(({ message }) => message.role === "assistant");
    return [...(boundary ? [boundary] : []), ...entries.slice(0, step)];
  }

  private async createChild(parent: Session, task: string, context: Entry[]): Promise<Session> {
    const { sessions } = this.services;
    const { agentId, ownerId, model, incognito, pins } = parent;
    const { transcripts, inbox } = this.base.stores.of(parent.key);
    const key = sessionKey(agentId, `subagent:${incognito ? "incognito-" : ""}${randomUUID()}`);
    // The answer to the report goes where the message came from that led to it.
    const route = (await inbox.unfinished()).find((run) => run.key === parent.key)?.route;
    const fields = { key, agentId, ownerId, model, route, label: oneLine(task, 60) };
    const bytes = context.reduce((sum, entry) => sum + bytesOf(entry), 0);
    return sessions.quota.admit(parent, bytes, async () => {
      const staged = await transcripts.stage(context, { startedAt: this.base.clock.now() });
      const kept = context.length > 0 ? pins : [];
      return sessions.ensure({ ...fields, ...staged, kind: "subagent", pins: kept });
    });
  }

  private async finish(task: Task, child: Session, result: RunResult): Promise<void> {
    const { stores, clock } = this.base;
    const { sessions, inbox, tasks } = stores.of(child.key);
    const outcome = outcomeOf(result);
    const parent = outcome !== "cancelled" && (await sessions.load(task.requesterKey));
    if (parent) {
      const { window, rate } = this.services.models.of(parent);
      const report = fitPage(result.error ?? result.reply, window / rate);
      const text = `[Sub-agent ${child.key} ${outcome}. This is its report, not a message from the user.]\n${report}`;
      const message = { ...userMessage(text), synthetic: true };
      await this.services.chat
        .submit(parent, { message, route: child.route ?? undefined, idempotencyKey: task.id })
        .catch(async (error: unknown) => {
          if (!(error instanceof GatewayError)) throw error;
          // The parent takes no turn now, so the report waits for its next.
          if (error.code !== "not_found")
            await inbox.addSystemEvent(parent.key, { text, at: clock.now() });
        });
    }
    await tasks.finish(task.id, outcome, clock.now());
  }
}
