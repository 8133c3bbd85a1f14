import { codeOf } from "../core/errors";
import type { Route } from "../core/session";
import type { Database } from "./database";
import type { Delivery as DeliveryRow } from "./generated/client";
import { fromRow, refuseLateWrite } from "./rows";

/** `unknown`: a part left the gateway and no answer came back, so it may or may not have arrived. */
export type DeliveryStatus = "pending" | "sending" | "sent" | "failed" | "unknown";

export interface Delivery extends Omit<DeliveryRow, "seq" | "route" | "status" | "createdAt"> {
  createdAt: number;
  route: Route;
  status: DeliveryStatus;
}

export type DeliveryChange = Partial<Pick<Delivery, "status" | "text" | "partsSent" | "cause">>;

const toDelivery = fromRow<Delivery>;

export class DeliveryTable {
  constructor(private readonly db: Database) {}

  /** False if there is a delivery of this id already. */
  async add({ route, ...delivery }: Delivery): Promise<boolean> {
    try {
      await this.db.delivery.create({
        data: { ...delivery, route: { ...route } },
        select: { seq: true },
      });
      return true;
    } catch (error) {
      return codeOf(error) === "P2002" ? false : refuseLateWrite(error);
    }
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
