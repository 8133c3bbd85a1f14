import type { Delivery, DeliveryStatus } from "../core/delivery";
import type { Database } from "./database";
import type { RawSql } from "./raw-sql";
import { Prisma } from "./generated/client";
import { fromRow, refuseLateWrite } from "./rows";

export type DeliveryChange = Partial<Pick<Delivery, "status" | "text" | "partsSent" | "cause">>;

const toDelivery = fromRow<Delivery>;

/** Inside a transaction. False if there is a delivery of this id already. */
export function insertDelivery(raw: RawSql, delivery: Delivery): boolean {
  const { id, key, route, text, partsSent, status, cause, createdAt } = delivery;
  const added = raw.run(Prisma.sql`INSERT INTO Delivery
      (id, key, route, text, partsSent, status, cause, createdAt)
    VALUES (${Prisma.join([id, key, route, text, partsSent, status, cause, createdAt])})
    ON CONFLICT DO NOTHING RETURNING seq`);
  return added.length > 0;
}

export class DeliveryTable {
  constructor(private readonly db: Database) {}

  /** False if there is a delivery of this id already. */
  add(delivery: Delivery): Promise<boolean> {
    const { raw } = this.db;
    return raw.transaction(() => insertDelivery(raw, delivery)).catch(refuseLateWrite);
  }

  async find(id: string): Promise<Delivery | null> {
    const row = await this.db.delivery.findFirst({ where: { id } });
    return row && toDelivery(row);
  }

  /** Newest first. */
  async list(statuses: DeliveryStatus[], limit?: number): Promise<Delivery[]> {
    const where = { status: { in: statuses } };
    const rows = await this.db.delivery.findMany({ where, orderBy: { seq: "desc" }, take: limit });
    return rows.map(toDelivery);
  }

  /** False if the delivery is gone, or in none of the statuses `from`. */
  async update(id: string, from: DeliveryStatus[], data: DeliveryChange): Promise<boolean> {
    return (
      (await this.db.delivery.updateMany({ where: { id, status: { in: from } }, data })).count > 0
    );
  }
}
