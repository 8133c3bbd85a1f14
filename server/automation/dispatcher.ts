import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import type { MainSessions } from "../channels/main-session";
import type { Recipient } from "../core/automation";
import { mainKey } from "../core/keys";
import { userMessage } from "../core/messages";
import type { Run } from "../core/run";
import type { Inbox } from "../runs/inbox";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";
import { routeTo } from "./recipients";

/** A cron job's or a webhook's turn. */
export interface TaskRequest extends Pick<Run, "jobId" | "idempotencyKey"> {
  origin: "cron" | "hook";
  agentId: string;
  name: string;
  /** The key of its session, given the run's id. */
  keyOf: (runId: string) => string;
  text: string;
  model?: string;
  delivery: Recipient;
  timeoutSeconds: number;
}

interface Dependencies {
  stores: SessionStores;
  sessions: Sessions;
  inbox: Inbox;
  mains: MainSessions;
}

/** Starts cron jobs' and webhooks' runs, each in a session of its own. */
export class Dispatcher {
  /** A repeat may come before its first has been stored. */
  private readonly lock = new Mutex();

  constructor(private readonly deps: Dependencies) {}

  /** Resolves once the run is stored. A repeated idempotency key gives the first one. */
  dispatch(request: TaskRequest): Promise<Run> {
    const { agentId, idempotencyKey } = request;
    const requesterKey = mainKey(agentId);
    return this.lock.runExclusive(async () => {
      const { runs } = this.deps.stores.durable;
      const first = idempotencyKey && (await runs.findRepeat({ requesterKey, idempotencyKey }));
      return first || this.submit(request);
    });
  }

  private async submit({
    agentId,
    keyOf,
    text,
    model,
    delivery,
    ...fields
  }: TaskRequest): Promise<Run> {
    const { sessions, inbox, mains } = this.deps;
    const { origin: kind, name: label } = fields;
    const id = randomUUID();
    const session = await sessions.ensure({ key: keyOf(id), agentId, kind, label });
    return inbox.submit(session, {
      ...fields,
      id,
      principals: [{ kind }],
      message: { ...userMessage(text), synthetic: true, model },
      route: await routeTo(mains, agentId, delivery),
      requesterKey: mainKey(agentId),
    });
  }
}
