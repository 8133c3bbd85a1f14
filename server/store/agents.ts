import type { AgentProfile } from "../core/agent";
import type { FileInfo, FileRef } from "../core/files";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import { jsonColumn } from "./rows";

/** Every request and every step of a turn asks about agents, so the rows are also held in memory. */
export class AgentTable {
  private readonly rows = new Map<string, AgentProfile>();

  constructor(private readonly db: Database) {}

  async load(): Promise<void> {
    const rows = await this.db.raw.query<AgentProfile>(Prisma.sql`SELECT * FROM Agent`);
    for (const row of rows) this.rows.set(row.id, row);
  }

  get all(): AgentProfile[] {
    return [...this.rows.values()];
  }

  get(id: string): AgentProfile | undefined {
    return this.rows.get(id);
  }

  async save(agent: AgentProfile): Promise<void> {
    const data = { ...agent, tools: jsonColumn(agent.tools), users: jsonColumn(agent.users) };
    await this.db.agent.upsert({ where: { id: agent.id }, create: data, update: data });
    this.rows.set(agent.id, agent);
  }

  /** Newest first. */
  async files(id: string): Promise<FileRef[]> {
    if (!this.rows.has(id)) return [];
    const rows = await this.db.raw.query<{ id: string; info: FileInfo }>(
      Prisma.sql`SELECT id, info FROM File WHERE agentId = ${id} ORDER BY number DESC`,
    );
    return rows.map(({ id, info }) => ({ id, ...info }));
  }

  /** Takes the listed files that are being written, and gives up those that are not listed. */
  setFiles(id: string, fileIds: string[]): Promise<void> {
    const { raw } = this.db;
    const listed = listInSql(fileIds);
    return raw.transaction(() => {
      raw.run(Prisma.sql`UPDATE File SET state = 'removed', agentId = NULL
        WHERE agentId = ${id} AND id NOT IN ${listed}`);
      raw.run(Prisma.sql`UPDATE File SET state = 'used', key = NULL, agentId = ${id}
        WHERE state = 'writing' AND id IN ${listed}`);
    });
  }

  async setModel(id: string, model: string | null): Promise<void> {
    await this.db.agent.updateMany({ where: { id }, data: { model } });
    const row = this.rows.get(id);
    if (row) this.rows.set(id, { ...row, model });
  }

  async remove(id: string): Promise<void> {
    await this.db.agent.deleteMany({ where: { id } });
    this.rows.delete(id);
  }
}
