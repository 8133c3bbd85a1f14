import { filterAsync, isEqual } from "es-toolkit";
import type { Access } from "../access/access";
import { accountOf, combine } from "../access/principals";
import type { WriteGate } from "../access/write-gate";
import { GatewayError, SHUTDOWN, asRefusal, causeOf, isDiskFull } from "../core/errors";
import type { Events } from "../core/events";
import type { Log } from "../core/log";
import { type UserMessage, fileNamesOf, typedTextOf } from "../core/messages";
import { joined, phrase } from "../core/phrase";
import { type Run, failure } from "../core/run";
import type { QueueMode, Session } from "../core/session";
import type { Agent } from "../runtimes/agent";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";
import type { Approvals } from "./approvals";
import type { Delegations } from "./delegation";
import type { Lanes, Slot } from "./lanes";
import type { Openings } from "./openings";
import type { Runs } from "./runs";
import type { LiveRun } from "./submission";

const MOST_ATTEMPTS = 10;
const GIVEN_UP = phrase(
  "The gateway stopped {mostAttempts} times while answering this message, so it was given up.",
  { mostAttempts: MOST_ATTEMPTS },
);
const OVERTAKEN = phrase(
  "This message could not be answered before the conversation went on. Send it again.",
);

type Batch = [LiveRun, ...LiveRun[]];

const sharesTurn = (a: Run, b: Run): boolean =>
  a.origin === b.origin &&
  a.entryId === b.entryId &&
  isEqual(a.route, b.route) &&
  isEqual(a.client, b.client) &&
  (a.state === "queued") === (b.state === "queued");

interface Dependencies {
  log: Log;
  events: Events;
  stores: SessionStores;
  access: Access;
  gate: WriteGate;
  sessions: Sessions;
  agent: Agent;
  lanes: Lanes;
  runs: Runs;
  openings: Openings;
  delegations: Delegations;
  approvals: Approvals;
}

/** Takes each queued run through its turn. */
export class Worker {
  constructor(private readonly deps: Dependencies) {}

  start(): void {
    const { events, lanes } = this.deps;
    events.runs.on(({ type, run }) => {
      if (type === "run.queued") void lanes.serve(run, (...turn) => this.serve(...turn));
    });
  }

  private async serve(run: LiveRun, mode: QueueMode, slot: Slot): Promise<void> {
    const { log, lanes, runs } = this.deps;
    const collected = mode === "collect" ? await this.collect(run).catch(() => []) : [];
    const [first, ...rest] = lanes.begin(run.key, [run, ...collected]);
    if (!first) return;
    for (const each of rest) each.collected = true;
    const batch: Batch = [first, ...rest];
    try {
      await this.takeTurn(batch, slot);
    } catch (err) {
      if (!(err instanceof GatewayError)) log.error({ err, key: run.key }, "run failed");
      if (err === SHUTDOWN || isDiskFull(err)) runs.suspend(batch, err);
      else await runs.end(batch, failure(causeOf(err)));
    }
  }

  /** The queued runs that join this one's turn. One that would be refused keeps a turn of its own. */
  private async collect(run: LiveRun): Promise<LiveRun[]> {
    const { access, sessions, lanes } = this.deps;
    const session = await sessions.load(run.key);
    const mayRun = async ({ state, principals }: Run): Promise<boolean> =>
      state !== "queued" || !(await access.requireTurn(session, principals).catch(asRefusal));
    const others = lanes.queued(run.key).filter((other) => other !== run && sharesTurn(run, other));
    return (await mayRun(run)) ? filterAsync(others, mayRun) : [];
  }

  private async takeTurn(batch: Batch, slot: Slot): Promise<void> {
    const { stores, access, sessions, agent, runs, openings, delegations } = this.deps;
    const [run, ...rest] = batch;
    const loaded = await sessions.load(run.key);
    const resumed = run.state !== "queued";
    const principals = combine(run.principals, ...rest.map((each) => each.principals));

    const refusal = await access.requireWriter(loaded, principals).catch(asRefusal);
    if (refusal && run.message) return this.turnAway(run, run.message, loaded, refusal);
    if (refusal && run.origin === "regenerate" && !resumed) throw refusal;
    const found = await openings.rewindFor(loaded, run);
    if (run.entryId !== null && !run.message) {
      // Otherwise it would be given the reply to a later message.
      const latest = await stores.of(run.key).transcripts.latestRequest(found);
      if (latest?.id !== run.entryId) return runs.end(batch, failure(OVERTAKEN), "lost");
    }

    const session = (await runs.start(batch, await openings.of(found, batch, principals))) ?? found;
    for (const each of batch) each.sessionId = session.sessionId;
    if (run.attempts >= MOST_ATTEMPTS) {
      await sessions.notify(session, { level: "warning", text: GIVEN_UP });
      return runs.end(batch, failure(GIVEN_UP));
    }
    const delegation = delegations.of(run, principals, slot);
    const { abort, client, model } = run;
    const turn = { principals, signal: abort.signal, client, model, delegation, resumed };
    const approver = this.deps.approvals.of({ run, principals, slot });
    await runs.end(
      batch,
      await agent.run(session, { ...turn, approver, receivedAt: run.receivedAt }),
    );
  }

  /** The message stays where people can read it, and no later turn shows it to the model. */
  private async turnAway(
    run: LiveRun,
    message: UserMessage,
    session: Session,
    { phrase: reason }: GatewayError,
  ): Promise<void> {
    const files = fileNamesOf(message);
    const text = [
      phrase("{reason} This message was not answered:", { reason }),
      typedTextOf(message),
      ...files,
    ];
    const { gate, sessions, runs } = this.deps;
    await gate.pass(accountOf(run.principals[0]), () =>
      sessions.notify(session, { text: joined(text, "\n\n") }),
    );
    await runs.end([run], failure(reason));
  }
}
