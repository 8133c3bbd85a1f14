import type { StoredPhrase } from "../core/phrase";
import type { Database } from "./database";
import { fromRow, refuseLateWrite, jsonColumn } from "./rows";

/** The columns are explained in prisma/schema.prisma. */
export interface Reminder {
  id: string;
  personId: string;
  key: string;
  text: string;
  cron: string | null;
  channel: string | null;
  nextRunAt: number | null;
  problem: string | null;
  problemPhrase: StoredPhrase | null;
}

const toReminder = fromRow<Reminder>;

export class ReminderTable {
  constructor(private readonly db: Database) {}

  /** False if its person has `most` already, or has just been disabled. */
  add(reminder: Reminder, most: number): Promise<boolean> {
    const { personId } = reminder;
    return this.db
      .$transaction(async (tx) => {
        const isActive = await tx.person.count({ where: { id: personId, disabled: false } });
        if (!isActive || (await tx.reminder.count({ where: { personId } })) >= most) return false;
        await tx.reminder.create({
          data: { ...reminder, problemPhrase: jsonColumn(reminder.problemPhrase) },
        });
        return true;
      })
      .catch(refuseLateWrite);
  }

  /** The next one first. */
  async list(personId: string): Promise<Reminder[]> {
    const orderBy = { nextRunAt: "asc" } as const;
    return (await this.db.reminder.findMany({ where: { personId }, orderBy })).map(toReminder);
  }

  /** The one that is due first, of anyone's. */
  async earliest(): Promise<(Reminder & { nextRunAt: number }) | null> {
    const where = { nextRunAt: { not: null } };
    const row = await this.db.reminder.findFirst({ where, orderBy: { nextRunAt: "asc" } });
    return row && fromRow<Reminder & { nextRunAt: number }>(row);
  }

  /** How many are also sent to a channel. */
  countOn(channel: string): Promise<number> {
    return this.db.reminder.count({ where: { channel, nextRunAt: { not: null } } });
  }

  async update(
    id: string,
    {
      problemPhrase,
      ...change
    }: Partial<Pick<Reminder, "nextRunAt" | "problem" | "problemPhrase">>,
  ): Promise<void> {
    const data = {
      ...change,
      problemPhrase: problemPhrase === undefined ? undefined : jsonColumn(problemPhrase),
    };
    await this.db.reminder.updateMany({ where: { id }, data });
  }

  /** False if the person has none of that id. */
  async remove(personId: string, id: string): Promise<boolean> {
    return (await this.db.reminder.deleteMany({ where: { personId, id } })).count > 0;
  }
}
