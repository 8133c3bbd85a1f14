import { randomUUID } from "node:crypto";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { phrase, sizePhrase } from "../core/phrase";
import type { Run } from "../core/run";

/** What a door, or another run, asks for. */
export interface Submission
  extends
    Pick<Run, "principals" | "origin">,
    Partial<Pick<Run, "id" | "message" | "client" | "entryId" | "route" | "idempotencyKey">>,
    Partial<Pick<Run, "requesterKey" | "jobId" | "name" | "timeoutSeconds" | "model">> {
  /** Of an open request that will carry the reply itself. If it aborts, the outbox does. */
  caller?: AbortSignal;
}

/** A run as this process holds it, from its arrival to its end. */
export interface LiveRun extends Run, Pick<Submission, "caller"> {
  abort: AbortController;
  /** Its message joined another run's turn, and that run carries the reply. */
  collected?: boolean;
  /** The transcript in which its turn began. The next turn may have reset the session since. */
  sessionId?: string;
  /** When its time is up, once its turn has started. */
  deadline?: number;
}

export const toLive = (run: Run): LiveRun => ({ ...run, abort: new AbortController() });

export function newRun(key: string, submission: Submission, receivedAt: number): LiveRun {
  const { id = randomUUID(), principals, origin, client = null, model = null, caller } = submission;
  const { message = null, entryId = null, route = null, idempotencyKey = null } = submission;
  const { requesterKey = null, jobId = null, name = null, timeoutSeconds = null } = submission;
  return {
    id,
    key,
    principals,
    origin,
    message,
    entryId,
    route,
    idempotencyKey,
    caller,
    requesterKey,
    jobId,
    name,
    timeoutSeconds,
    client,
    model,
    receivedAt,
    state: "queued",
    result: null,
    attempts: 0,
    endedAt: null,
    abort: new AbortController(),
  };
}

export function requireSendable(text: string): void {
  if (Buffer.byteLength(text) <= LIMITS.messageBytes) return;
  const limit = sizePhrase(LIMITS.messageBytes);
  throw new GatewayError(
    "too_large",
    phrase("A message can be {limit} at most. Send it in parts.", { limit }),
  );
}

/** The person who typed a run's message, if it was someone signed in to their account. */
export const senderOf = ({ origin, principals: [principal] }: Run): string | null =>
  origin === "message" && principal.kind === "person" ? principal.personId : null;
