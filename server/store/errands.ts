import type { Recipient } from "../core/automation";
import type { Session } from "../core/session";
import type { Database } from "./database";
import type { Errand as ErrandRow, Task as TaskRow } from "./generated/client";
import { fromRow, refuseLateWrite, toSession } from "./rows";
import type { Task } from "./tasks";

/** A cron run or a webhook's turn. Its task and its run have one id. */
export interface Errand {
  task: Task;
  jobId: string | null;
  name: string;
  idempotencyKey: string | null;
  delivery: Recipient;
  timeoutSeconds: number;
}

const toErrand = (row: ErrandRow & { task: TaskRow }): Errand =>
  fromRow<Errand>({ ...row, task: fromRow<Task>(row.task) });

export class ErrandTable {
  constructor(private readonly db: Database) {}

  async add({ task, ...errand }: Errand): Promise<void> {
    const data = { ...task, errand: { create: errand } };
    await this.db.task.create({ data, select: { id: true } }).catch(refuseLateWrite);
  }

  /** For an errand whose run was refused. */
  async remove({ task: { id } }: Errand): Promise<void> {
    await this.db.task.deleteMany({ where: { id } });
  }

  async findRepeat(idempotencyKey: string): Promise<Errand | null> {
    const where = { idempotencyKey };
    const row = await this.db.errand.findFirst({ where, include: { task: true } });
    return row && toErrand(row);
  }

  async unfinished(): Promise<Errand[]> {
    const where = { status: { in: ["queued", "running"] } };
    const rows = await this.db.task.findMany({ where, include: { errand: true } });
    return rows.flatMap(({ errand, ...task }) => (errand ? toErrand({ ...errand, task }) : []));
  }

  async namesOf(taskIds: string[]): Promise<Map<string, string>> {
    const rows = await this.db.errand.findMany({ where: { taskId: { in: taskIds } } });
    return new Map(rows.map(({ taskId, name }) => [taskId, name]));
  }

  /** Cron runs' sessions, unchanged since `time`, that nobody pinned or archived. */
  async staleCronSessions(time: number, limit: number): Promise<Session[]> {
    const rows = await this.db.session.findMany({
      where: {
        kind: "cron",
        archived: false,
        pinned: false,
        updatedAt: { lt: time },
        // An imported run has no task, and is left to maintenance.
        tasks: { some: { kind: "cron" } },
      },
      take: limit,
    });
    return rows.map(toSession);
  }
}
