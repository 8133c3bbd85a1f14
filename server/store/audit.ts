import type { Database } from "./database";
import { fromRow } from "./rows";

export interface AuditEvent {
  seq: number;
  at: number;
  actor: string;
  action: string;
  subject: string | null;
  ownerId: string | null;
}

export interface AuditQuery {
  actor?: string;
  /** Matched by its beginning. */
  action?: string;
  ownerId?: string;
  subject?: string;
  before?: number;
  limit: number;
}

export class AuditTable {
  constructor(private readonly db: Database) {}

  async add(event: Omit<AuditEvent, "seq">): Promise<void> {
    await this.db.auditEvent.create({ data: event, select: { seq: true } });
  }

  /** Newest first. */
  async list({ before, limit, action, ...match }: AuditQuery): Promise<AuditEvent[]> {
    const rows = await this.db.auditEvent.findMany({
      where: { ...match, action: { startsWith: action }, seq: { lt: before } },
      orderBy: { seq: "desc" },
      take: limit,
    });
    return rows.map(fromRow<AuditEvent>);
  }
}
