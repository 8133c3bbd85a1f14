import type { AgentProfile } from "../core/agent";
import type { Database } from "./database";
import { fromRow, toJson } from "./rows";

/** Every request and every step of a turn asks about agents, so the rows are also held in memory. */
export class AgentTable {
  private readonly rows = new Map<string, AgentProfile>();

  constructor(private readonly db: Database) {}

  async load(): Promise<void> {
    for (const row of await this.db.agent.findMany()) {
      this.rows.set(row.id, fromRow<AgentProfile>(row));
    }
  }

  get all(): AgentProfile[] {
    return [...this.rows.values()];
  }

  get(id: string): AgentProfile | undefined {
    return this.rows.get(id);
  }

  async save(agent: AgentProfile): Promise<void> {
    const data = { ...agent, tools: toJson(agent.tools), users: toJson(agent.users) };
    await this.db.agent.upsert({ where: { id: agent.id }, create: data, update: data });
    this.rows.set(agent.id, agent);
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
