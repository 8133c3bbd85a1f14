import { visibleTo } from "../access/visibility";
import type { Actor } from "../core/actor";
import type { Run, RunState, TASK_ORIGINS } from "../core/run";
import type { SessionStores } from "../store/stores";

/** A sub-agent's, a cron job's or a webhook's run, as clients see it. */
export interface TaskRow {
  id: string;
  kind: (typeof TASK_ORIGINS)[number];
  requesterKey: string;
  childKey: string;
  runId: string;
  status: Exclude<RunState, "waiting"> | "undelivered";
  createdAt: number;
  endedAt: number | null;
  /** The job's or the hook's. A sub-agent has none, since its task is someone's words. */
  name: string | null;
}

function toRow(run: Run): TaskRow {
  const { id, origin, state, endedAt, name } = run;
  return {
    // Format version 1 gave a sub-agent's task an id of its own, which its run still holds.
    id: (origin === "subagent" && run.idempotencyKey) || id,
    kind: origin as TaskRow["kind"],
    requesterKey: run.requesterKey ?? "",
    childKey: run.key,
    runId: id,
    status: run.result?.undelivered ? "undelivered" : state === "waiting" ? "running" : state,
    createdAt: run.receivedAt,
    endedAt,
    name,
  };
}

/** The newest tasks whose sessions the actor may see. */
export async function listTasks(
  { durable, memory }: SessionStores,
  actor: Actor,
  limit: number,
): Promise<TaskRow[]> {
  const lists = await Promise.all(
    [durable, memory].map(({ runs }) => runs.tasks(visibleTo(actor), limit)),
  );
  return lists
    .flat()
    .sort((a, b) => b.receivedAt - a.receivedAt)
    .slice(0, limit)
    .map(toRow);
}
