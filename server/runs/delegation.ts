import { randomUUID } from "node:crypto";
import { directAskerOf } from "../access/principals";
import { withDeadline } from "../core/abort";
import type { Clock } from "../core/clock";
import type { Entry } from "../core/entries";
import { GatewayError } from "../core/errors";
import { sessionKey } from "../core/keys";
import { userMessage } from "../core/messages";
import { verbatim } from "../core/phrase";
import { type Principals, type RunResult, chatRouteOf } from "../core/run";
import type { Session } from "../core/session";
import { oneLine } from "../core/text";
import { type Sessions, contentsOf } from "../sessions/sessions";
import { TITLE_LENGTH } from "../sessions/titles";
import type { NewSession } from "../store/sessions";
import type { SessionStores } from "../store/stores";
import type { Delegation } from "../tools/tool";
import type { Controls } from "./controls";
import type { Inbox } from "./inbox";
import type { Slot } from "./lanes";
import type { Runs } from "./runs";
import type { LiveRun, Submission } from "./submission";

const MOST_AT_ONCE = 5;
/** A report starts a turn, which can spawn again, so without this two models could go on for ever. */
const MOST_UNASKED = 20;
const DAY_MS = 86_400_000;
const REPLY_WAIT_MS = 60_000;

/** The turn whose tool is asking. */
export interface Requester {
  run: LiveRun;
  principals: Principals;
  slot: Slot;
}

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  sessions: Sessions;
  runs: Runs;
  inbox: Inbox;
  controls: Controls;
}

/** Starts the runs that a turn's tools ask for. They act for that turn's principals. */
export class Delegations {
  constructor(private readonly deps: Dependencies) {}

  of(run: LiveRun, principals: Principals, slot: Slot): Delegation {
    return {
      directAskerIn: (session) => directAskerOf(run.origin, principals, session),
      send: (target, text) => this.send({ run, principals, slot }, target, text),
      spawn: (parent, task, context) =>
        this.spawn({ run, principals, slot }, parent, task, context),
    };
  }

  private async send(
    { run, principals, slot }: Requester,
    target: Session,
    text: string,
  ): Promise<RunResult | null> {
    const { runs, inbox } = this.deps;
    // So that two agents never talk on without end.
    if (run.origin === "session") {
      throw new GatewayError(
        "conflict",
        verbatim("Another session is waiting for this one. Just reply."),
      );
    }
    const message = { ...userMessage(text), synthetic: true, byModel: true };
    const sent = await inbox.submit(target, { origin: "session", principals, message });
    const late = (): Error => new GatewayError("unavailable", verbatim("No reply yet."));
    return runs.wait(run, slot, () =>
      withDeadline(run.abort.signal, REPLY_WAIT_MS, late, () => runs.result(sent)).catch(
        () => null,
      ),
    );
  }

  private async spawn(
    { run, principals }: Requester,
    parent: Session,
    task: string,
    context: Entry[],
  ): Promise<Session> {
    const { inbox, controls } = this.deps;
    await this.requireRoom(parent);
    const child = await this.createChild(parent, task, context);
    const submission: Submission = {
      origin: "subagent",
      principals,
      message: { ...userMessage(`Your task: ${task}`), byModel: true },
      requesterKey: parent.key,
      route: chatRouteOf(run),
    };
    await inbox.submit(child, submission).catch(async (error: unknown) => {
      await controls.remove(child, { archive: false });
      throw error;
    });
    // A stop that came meanwhile has not seen this child.
    if (run.abort.signal.aborted) await controls.stop(child.key);
    return child;
  }

  private async requireRoom({ key, lastInteractionAt }: Session): Promise<void> {
    const { clock, stores } = this.deps;
    const started = await stores.of(key).runs.subagentsOf(key);
    if (started.filter(({ endedAt }) => endedAt === null).length >= MOST_AT_ONCE) {
      const message = verbatim(
        `${MOST_AT_ONCE} sub-agents are at work already. Wait for a report.`,
      );
      throw new GatewayError("too_many", message);
    }
    // The count lapses, since heartbeats may work for weeks in a session where nobody writes.
    const since = Math.max(lastInteractionAt, clock.now() - DAY_MS);
    if (started.filter(({ receivedAt }) => receivedAt >= since).length >= MOST_UNASKED) {
      const message = verbatim(
        `${MOST_UNASKED} sub-agents have been started since a person last wrote. Say what you have so far, and ask whether to go on.`,
      );
      throw new GatewayError("too_many", message);
    }
  }

  private createChild(parent: Session, task: string, context: Entry[]): Promise<Session> {
    const { agentId, ownerId, model, effort, incognito } = parent;
    const key = sessionKey(agentId, `subagent:${incognito ? "incognito-" : ""}${randomUUID()}`);
    const fields: NewSession = {
      key,
      agentId,
      ownerId,
      model,
      effort,
      kind: "subagent",
      label: oneLine(task, TITLE_LENGTH),
      labelSource: "derived",
      pins: context.length > 0 ? parent.pins : [],
      originals: parent.originals ?? undefined,
    };
    return this.deps.sessions.ensure(fields, contentsOf(context));
  }
}
