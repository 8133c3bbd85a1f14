import type { Database } from "./database";
import { Prisma } from "./generated/client";

const { sql } = Prisma;

export interface ModelFormsRow {
  ref: string;
  endpoint: string;
  forms: string[];
}

/** Plain SQL, since it is read at start-up, before Prisma has anything else to plan. */
export class ModelFormsTable {
  constructor(private readonly db: Database) {}

  list(): Promise<ModelFormsRow[]> {
    return this.db.raw.query(sql`SELECT * FROM ModelForms`);
  }

  async save({ ref, endpoint, forms }: ModelFormsRow): Promise<void> {
    await this.db.raw.query(
      sql`REPLACE INTO ModelForms (ref, endpoint, forms) VALUES (${ref}, ${endpoint}, ${forms})`,
    );
  }

  async remove(ref: string): Promise<void> {
    await this.db.raw.query(sql`DELETE FROM ModelForms WHERE ref = ${ref}`);
  }
}
