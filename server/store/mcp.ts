import type { Database } from "./database";
import { Prisma } from "./generated/client";

const { sql } = Prisma;

/** The MCP servers that people added for themselves, and their sign-ins. Both come sealed. */
export class McpTable {
  constructor(private readonly db: Database) {}

  serversOf(personId: string): Promise<{ name: string; sealed: string }[]> {
    return this.db.raw.query(
      sql`SELECT name, sealed FROM McpServer WHERE personId = ${personId} ORDER BY name`,
    );
  }

  async saveServer(personId: string, name: string, sealed: string): Promise<void> {
    await this.db.raw.query(sql`INSERT OR REPLACE INTO McpServer (personId, name, sealed)
      VALUES (${personId}, ${name}, ${sealed})`);
  }

  async removeServer(personId: string, name: string): Promise<void> {
    await this.db.mcpServer.deleteMany({ where: { personId, name } });
  }

  async signIn(personId: string, serverId: string): Promise<string | undefined> {
    const [row] = await this.db.raw.query<{ sealed: string }>(
      sql`SELECT sealed FROM McpSignIn WHERE personId = ${personId} AND serverId = ${serverId}`,
    );
    return row?.sealed;
  }

  async addSignIn(personId: string, serverId: string, sealed: string): Promise<void> {
    await this.db.raw.query(sql`INSERT OR REPLACE INTO McpSignIn (personId, serverId, sealed)
      VALUES (${personId}, ${serverId}, ${sealed})`);
  }

  /** A sign-in that was removed meanwhile stays removed. */
  async updateSignIn(personId: string, serverId: string, sealed: string): Promise<void> {
    await this.db.mcpSignIn.updateMany({ where: { personId, serverId }, data: { sealed } });
  }

  /** Without a person, everyone's. */
  async removeSignIns(serverId: string, personId?: string): Promise<void> {
    await this.db.mcpSignIn.deleteMany({ where: { serverId, personId } });
  }
}
