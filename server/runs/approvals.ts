import { randomUUID } from "node:crypto";
import { isEqual } from "es-toolkit";
import type { Access } from "../access/access";
import { askerOf, deciderOf, isCovered, leavesIncognito } from "../access/approvals";
import type { GetConfig } from "../config/schema";
import { untilAborted } from "../core/abort";
import type { Approval, Approver, Risk, Verdict } from "../core/approval";
import type { Clock } from "../core/clock";
import { GatewayError, SHUTDOWN } from "../core/errors";
import type { Events } from "../core/events";
import type { ToolCallBlock } from "../core/messages";
import { type Session, isStateless } from "../core/session";
import type { Sessions } from "../sessions/sessions";
import type { Allowance } from "../store/approvals";
import type { SessionStores } from "../store/stores";
import type { Requester } from "./delegation";
import type { Runs } from "./runs";
import type { LiveRun } from "./submission";

const WITHDRAWN: Verdict = { outcome: "withdrawn" };
const NOBODY_TO_ASK: Verdict = {
  outcome: "denied",
  note: "It needs a person's approval, and a stateless request cannot wait for one.",
};

interface Waiter {
  approval: Approval;
  run: LiveRun;
  /** Has it look again at its row, the time and its asker's rights. */
  wake(): void;
}

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  events: Events;
  stores: SessionStores;
  access: Access;
  sessions: Sessions;
  runs: Runs;
}

/**
 * Holds a turn while one of its calls waits for a person. The row is the truth, and is deleted just
 * before the call runs: after a crash, a call with a row has not run, and one without never will.
 */
export class Approvals {
  private readonly waiters = new Set<Waiter>();

  constructor(private readonly deps: Dependencies) {
    deps.events.access.on(() => this.wake(() => true));
    deps.events.memberships.on(() => this.wake(() => true));
    deps.events.sessions.on((_, key) => this.wake(({ hostKey }) => hostKey === key));
  }

  of(requester: Requester): Approver {
    return {
      ask: (call, risk, signal) => this.ask(requester, call, risk, signal),
      resume: (call) => this.resume(requester, call),
    };
  }

  /** False if it had been settled already. */
  async settle(
    approval: Approval,
    host: Session,
    verdict: Verdict,
    allowance?: Allowance,
  ): Promise<boolean> {
    const { events, stores } = this.deps;
    const { id, key } = approval;
    if (!(await stores.of(key).approvals.settle(id, verdict, allowance))) return false;
    const settled = { ...approval, state: verdict.outcome, note: verdict.note ?? null };
    events.approvals.emit({ type: "approval.settled", approval: settled, host }, key);
    this.wake((each) => each.id === id);
    return true;
  }

  expireOverdue(): void {
    const now = this.deps.clock.now();
    this.wake(({ expiresAt }) => expiresAt <= now);
  }

  /** So that the gateway's stop does not wait for people. The turns wait on after the next start. */
  suspend(): void {
    for (const { run } of this.waiters) run.abort.abort(SHUTDOWN);
  }

  private async ask(
    requester: Requester,
    call: ToolCallBlock,
    risk: Risk,
    signal?: AbortSignal,
  ): Promise<Verdict | null> {
    if (!risk.reason && !risk.leavesThread) return null;
    const { config, clock, events, stores, access, sessions } = this.deps;
    const { run, principals } = requester;
    const { host } = await access.grant(await sessions.load(run.key), principals);
    const now = clock.now();
    const approval: Approval = {
      id: randomUUID(),
      runId: run.id,
      key: run.key,
      hostKey: host.key,
      asker: askerOf(principals[0]),
      deciderId: deciderOf(principals[0], host),
      callId: call.id,
      tool: call.name,
      arguments: call.arguments,
      reason: risk.reason?.toString() ?? null,
      reasonPhrase: risk.reason?.stored ?? null,
      leavesIncognito: leavesIncognito(risk, host),
      // Letting a tool out of incognito must not cover the calls for which it has a reason of its own.
      scope: risk.reason ? risk.scope || call.name : `${call.name} (leaving incognito)`,
      state: "waiting",
      note: null,
      createdAt: now,
      expiresAt: now + config().tools.approvals.expireAfter,
    };
    if (!approval.reason && !approval.leavesIncognito) return null;
    if (isStateless(host)) return NOBODY_TO_ASK;
    const table = stores.of(run.key).approvals;
    if (isCovered(approval, await table.allowed(host.key, approval.asker))) return null;

    await table.add(approval);
    events.approvals.emit({ type: "approval.requested", approval, host, run }, run.key);
    return this.wait(requester, approval, host, signal);
  }

  private async resume(requester: Requester, call?: ToolCallBlock): Promise<Verdict | null> {
    const { stores, sessions } = this.deps;
    const { key } = requester.run;
    const stored = await stores.of(key).approvals.ofSession(key);
    const held = stored.find((each) =>
      isEqual([each.callId, each.tool, each.arguments], [call?.id, call?.name, call?.arguments]),
    );
    for (const other of stored.filter((each) => each !== held)) {
      await this.withdraw(other, await sessions.load(other.hostKey));
    }
    return held ? this.wait(requester, held, await sessions.load(held.hostKey)) : null;
  }

  private async wait(
    requester: Requester,
    approval: Approval,
    host: Session,
    signal?: AbortSignal,
  ): Promise<Verdict> {
    const { stores, runs } = this.deps;
    const { run, slot } = requester;
    const ended = signal ? AbortSignal.any([run.abort.signal, signal]) : run.abort.signal;
    try {
      await runs.waitUntimed(run, slot, () => this.untilSettled(requester, approval, host, ended));
      run.abort.signal.throwIfAborted();
    } catch (error) {
      const { aborted, reason } = ended as { aborted: boolean; reason: unknown };
      if (reason === SHUTDOWN || !(aborted || error instanceof GatewayError)) throw error;
      return this.withdraw(approval, host);
    }
    return (await stores.of(run.key).approvals.take(approval.id)) ?? WITHDRAWN;
  }

  /** Throws if the turn is stopped, or its asker may no longer write. */
  private async untilSettled(
    { run, principals }: Requester,
    approval: Approval,
    host: Session,
    signal: AbortSignal,
  ): Promise<void> {
    const { clock, stores, access, sessions } = this.deps;
    const waiter = { approval, run, wake: (): void => {} };
    this.waiters.add(waiter);
    try {
      for (;;) {
        const woken = new Promise<void>((resolve) => (waiter.wake = resolve));
        await access.requireWriter(await sessions.load(run.key), principals);
        if ((await stores.of(run.key).approvals.find(approval.id))?.state !== "waiting") return;
        if (approval.expiresAt > clock.now()) await untilAborted(signal, woken);
        else await this.settle(approval, host, { outcome: "expired" });
      }
    } finally {
      this.waiters.delete(waiter);
    }
  }

  private async withdraw(approval: Approval, host: Session): Promise<Verdict> {
    // Settled as withdrawn first, so that an Allow which comes now is told that it is too late.
    await this.settle(approval, host, WITHDRAWN);
    await this.deps.stores.of(approval.key).approvals.take(approval.id);
    return WITHDRAWN;
  }

  private wake(which: (approval: Approval) => boolean): void {
    for (const waiter of this.waiters) if (which(waiter.approval)) waiter.wake();
  }
}
