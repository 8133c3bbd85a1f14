import type { Role } from "../core/actor";
import type { Database } from "./database";
import { fromRow } from "./rows";

export interface Invitation {
  id: string;
  hash: string;
  role: Role;
  note: string | null;
  invitedBy: string;
  expiresAt: number;
}

export class InvitationTable {
  constructor(private readonly db: Database) {}

  async add(invitation: Invitation): Promise<void> {
    await this.db.invitation.create({ data: invitation });
  }

  async find(hash: string): Promise<Invitation | null> {
    const row = await this.db.invitation.findFirst({ where: { hash } });
    return row && fromRow<Invitation>(row);
  }

  async list(): Promise<Invitation[]> {
    const rows = await this.db.invitation.findMany({ orderBy: { expiresAt: "desc" } });
    return rows.map(fromRow<Invitation>);
  }

  /** True if there was any. */
  async remove(where: { id: string } | { invitedBy: string }): Promise<boolean> {
    return (await this.db.invitation.deleteMany({ where })).count > 0;
  }
}
