import { randomUUID } from "node:crypto";
import type { Actor } from "../core/actor";
import type { RunResult } from "../core/session";
import type { Database } from "./database";
import { fromRow, refuseLateWrite } from "./rows";
import { visibleTo } from "./match";

export type TaskOutcome = "succeeded" | "failed" | "timed_out" | "cancelled" | "lost";

const OUTCOMES = { ok: "succeeded", error: "failed", aborted: "cancelled" } as const;

export const outcomeOf = ({ status }: RunResult): TaskOutcome => OUTCOMES[status];

/** The record of detached work. Whoever sees the child session sees it, and it goes with it. */
export interface Task {
  id: string;
  kind: "subagent" | "cron" | "hook";
  requesterKey: string;
  childKey: string;
  /** The run in the child session that does the work. */
  runId: string | null;
  status: "queued" | "running" | TaskOutcome;
  createdAt: number;
  endedAt: number | null;
}

export type NewTask = Pick<Task, "kind" | "requesterKey" | "childKey">;

const toTask = fromRow<Task>;

const UNFINISHED = { status: { in: ["queued", "running"] } };

export class TaskTable {
  constructor(private readonly db: Database) {}

  /** The child session must exist. */
  async add(task: NewTask, now: number): Promise<Task> {
    const data = { ...task, id: randomUUID(), status: "queued", createdAt: now };
    return toTask(await this.db.task.create({ data }).catch(refuseLateWrite));
  }

  async start(id: string, runId: string): Promise<void> {
    const data = { status: "running", runId };
    await this.db.task.updateMany({ where: { id, status: "queued" }, data });
  }

  /** The first outcome stands. */
  async finish(id: string, status: TaskOutcome, now: number): Promise<void> {
    await this.db.task.updateMany({ where: { id, ...UNFINISHED }, data: { status, endedAt: now } });
  }

  /** Newest first. */
  async list(actor: Actor, limit: number, requesterKey?: string): Promise<Task[]> {
    const where = { requesterKey, child: { OR: visibleTo(actor) } };
    const rows = await this.db.task.findMany({
      where,
      orderBy: { createdAt: "desc" },
      take: limit,
    });
    return rows.map(toTask);
  }

  async unfinished(match?: Partial<NewTask>): Promise<Task[]> {
    return (await this.db.task.findMany({ where: { ...match, ...UNFINISHED } })).map(toTask);
  }

  countSince(match: Partial<NewTask>, time: number): Promise<number> {
    return this.db.task.count({ where: { ...match, createdAt: { gte: time } } });
  }

  /** The keys of the sub-agents that a session spawned. */
  async childrenOf(requesterKey: string): Promise<string[]> {
    const rows = await this.db.task.findMany({ where: { requesterKey, kind: "subagent" } });
    return rows.map((row) => row.childKey);
  }

  /** The key of the session that spawned a sub-agent. */
  async parentOf(childKey: string): Promise<string | undefined> {
    return (await this.db.task.findFirst({ where: { childKey, kind: "subagent" } }))?.requesterKey;
  }
}
