import type { Database } from "./database";
import type { Usage as UsageRow } from "./generated/client";

export type { UsageRow };

export class UsageTable {
  constructor(private readonly db: Database) {}

  async add(rows: UsageRow[]): Promise<void> {
    // Prisma would compile a plan for every row of an upsert on three columns.
    await this.db.$executeRaw`INSERT INTO Usage (personId, day, model, input, output, cost)
      SELECT value ->> 'personId', value ->> 'day', value ->> 'model',
        value ->> 'input', value ->> 'output', value ->> 'cost'
      FROM json_each(${JSON.stringify(rows)}) WHERE true
      ON CONFLICT DO UPDATE SET input = input + excluded.input,
        output = output + excluded.output, cost = cost + excluded.cost`;
  }

  /** From a day on, for one person or for everyone. */
  since(day: string, personId?: string): Promise<UsageRow[]> {
    return this.db.usage.findMany({ where: { personId, day: { gte: day } } });
  }
}
