import type { Database } from "./database";
import type { Usage as UsageRow } from "./generated/client";

export type { UsageRow };

export class UsageTable {
  constructor(private readonly db: Database) {}

  async add(rows: UsageRow[]): Promise<void> {
    await this.db.$transaction(async (tx) => {
      for (const row of rows) {
        const { personId, day, model, input, output, cost } = row;
        await tx.usage.upsert({
          where: { personId_day_model: { personId, day, model } },
          create: row,
          update: {
            input: { increment: input },
            output: { increment: output },
            cost: { increment: cost },
          },
        });
      }
    });
  }

  /** From a day on, for one person or for everyone. */
  since(day: string, personId?: string): Promise<UsageRow[]> {
    return this.db.usage.findMany({ where: { personId, day: { gte: day } } });
  }
}
