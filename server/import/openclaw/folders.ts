import fs from "node:fs";
import path from "node:path";
import { DEFAULT_AGENT } from "../../core/keys";

export const INDEX_FILE = "sessions.json";

/** Where one agent's sessions are in a state directory. Neither path need exist. */
export interface AgentFolder {
  agentId: string;
  sessions: string;
  database: string;
}

export function agentFolders(dir: string): AgentFolder[] {
  const agents = path.join(dir, "agents");
  const found = fs.existsSync(agents) ? fs.readdirSync(agents, { withFileTypes: true }) : [];
  return found
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({
      agentId: name
        .toLowerCase()
        .replace(/[^a-z0-9_-]/g, "-")
        .slice(0, 64),
      sessions: path.join(agents, name, "sessions"),
      database: path.join(agents, name, "agent", "openclaw-agent.sqlite"),
    }));
}

/** Where sessions are kept in a state directory, in a `sessions` folder, or beside an index. */
export function foldersAt(source: string): AgentFolder[] {
  const agents = agentFolders(source);
  if (agents.length > 0) return agents;
  const dir = path.basename(source) === INDEX_FILE ? path.dirname(source) : source;
  const sessions = [dir, path.join(dir, "sessions")].find((each) =>
    fs.existsSync(path.join(each, INDEX_FILE)),
  );
  if (!sessions) return [];
  const [around] = agentFolders(path.join(sessions, "../../..")).filter(
    (folder) => folder.sessions === sessions,
  );
  return [around ?? { agentId: DEFAULT_AGENT, sessions, database: "" }];
}

/** Changes whenever one of the files does. */
export const stampOf = (files: string[]): string =>
  files
    .map((file) => fs.statSync(file, { throwIfNoEntry: false }))
    .map((stat) => (stat ? `${stat.size}@${stat.mtimeMs}` : "-"))
    .join();
