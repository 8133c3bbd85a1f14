/** What answers in a session. The fields are explained in prisma/schema.prisma. */
export interface AgentProfile {
  id: string;
  name: string;
  description: string;
  instructions: string;
  model: string | null;
  tools: string[] | null;
  starters: string[];
  ownerId: string | null;
  users: string[] | null;
  editors: string[];
  deleted: boolean;
  version: number;
}
