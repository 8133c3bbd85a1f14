import type { Grant } from "../access/access";
import { type Audience, isOpenTo } from "../access/audience";
import type { Reach } from "../access/reach";
import type { Config, GetConfig } from "../config/schema";
import type { State } from "../config/state";
import { TINY_WINDOW } from "../context/system-prompt";
import { type ToolChoice, hasTool, serverChoiceId } from "../core/agent";
import type { Clock } from "../core/clock";
import type { Events } from "../core/events";
import { isStateless } from "../core/session";
import type { Files } from "../files/files";
import type { Parser } from "../files/parser";
import { threadFiles } from "../files/thread-files";
import type { Models } from "../models/models";
import type { Sandbox } from "../sandbox/sandbox";
import type { SessionStores, Tables } from "../store/stores";
import { agentFileTools } from "./agent-files";
import { delegateTools } from "./delegate";
import { documentTool } from "./documents";
import { fileTools } from "./files";
import type { McpServers } from "./mcp/servers";
import { memoryTools } from "./memory";
import { recallTool } from "./recall";
import { type ReminderBook, reminderTool, takesReminders } from "./reminders";
import { sessionTools } from "./sessions";
import { shellTool } from "./shell";
import type { Tool } from "./tool";
import { fetchTool } from "./web/fetch";
import { searchTool } from "./web/search";

/** Below this window, the full set would leave too little room for the conversation. */
const SMALL_WINDOW = 8000;
const ESSENTIAL = ["recall", "read", "write", "memory_search"];
/** Every agent has these, since a compacted conversation depends on them. */
const ALWAYS = ["recall"];
/** Sub-agents cannot start others, and answer only by their report. */
const FOR_PARENTS = ["sessions_send", "sessions_spawn"];
/** What these do would outlast a stateless request. */
const LASTING = ["write", "edit", ...FOR_PARENTS];
/** A turn that someone without rights has a part in reaches nothing outside the gateway. */
const OUTSIDE = ["web_fetch", "web_search"];

function isOffered(
  { name }: Tool,
  { session, audiences }: Grant,
  window: number,
  config: Config,
): boolean {
  if (OUTSIDE.includes(name) && audiences.includes("nobody")) return false;
  if (name === "reminder" && !takesReminders(config, session)) return false;
  if (isStateless(session) && LASTING.includes(name)) return false;
  if (window < TINY_WINDOW) return name === "recall";
  if (window < SMALL_WINDOW) return ESSENTIAL.includes(name);
  return session.kind !== "subagent" || !FOR_PARENTS.includes(name);
}

interface Dependencies {
  config: GetConfig;
  state: State;
  clock: Clock;
  events: Events;
  stores: SessionStores;
  tables: Tables<"agents" | "files">;
  reach: Reach;
  files: Files;
  parser: Parser;
  models: Models;
  sandbox: Sandbox;
  mcp: McpServers;
  reminders: ReminderBook;
}

/** Chooses the tools that a turn is offered. */
export class ToolSets {
  private readonly builtIn: Tool[];
  private readonly forFiles: Tool;
  private readonly forAgentFiles: (grant: Grant) => Promise<Tool[]>;

  constructor(private readonly deps: Dependencies) {
    const { state, stores, reach } = deps;
    this.builtIn = [
      recallTool(reach, stores),
      ...fileTools(deps),
      ...memoryTools(state),
      ...sessionTools(deps),
      ...delegateTools(reach, stores),
      reminderTool(deps.reminders),
      fetchTool(deps),
      searchTool(deps.config),
      shellTool(deps),
    ];
    this.forAgentFiles = agentFileTools(deps.tables);
    this.forFiles = documentTool(
      {
        name: "files",
        description:
          "Search this conversation's files, compacted ones too (query), or read one (name, with page or part). With no arguments, list them.",
      },
      (grant) => threadFiles(deps, grant),
    );
  }

  private async switchedOn(): Promise<Tool[]> {
    const { web } = this.deps.config().tools;
    const isOn: Record<string, boolean> = {
      web_fetch: web.fetch.enabled,
      web_search: web.search.enabled,
      shell: await this.deps.sandbox.isEnabled(),
    };
    return this.builtIn.filter(({ name }) => isOn[name] ?? true);
  }

  /** What someone can limit an agent's tools to. */
  async choices(audience: Audience): Promise<ToolChoice[]> {
    const servers = Object.entries(this.deps.config().mcp.servers);
    return [
      ...(await this.switchedOn())
        .filter(({ name }) => !ALWAYS.includes(name))
        .map(({ name, description }) => ({ id: name, name, description })),
      ...servers
        .filter(([, server]) => isOpenTo(audience, server))
        .map(([name]) => ({
          id: serverChoiceId(name),
          name,
          description: "All tools of this MCP server.",
        })),
    ];
  }

  /** `window` is in estimated tokens. */
  async of(grant: Grant, window: number): Promise<Tool[]> {
    const { session, agent } = grant;
    const hasFiles = await this.deps.stores.of(session.key).files.anyIn(session.sessionId);
    return [
      ...(await this.switchedOn())
        .filter(({ name }) => ALWAYS.includes(name) || hasTool(agent, name))
        .filter((tool) => isOffered(tool, grant, window, this.deps.config())),
      ...(hasFiles ? [this.forFiles] : []),
      ...(await this.forAgentFiles(grant)),
      ...(await this.deps.mcp.toolsFor(grant)),
    ];
  }
}
