import type { Equip } from "../runtimes/contexts";
import type { Tool } from "./tool";
import type { Session } from "../core/session";
import { promptFiles } from "../memory/prompt";
import { agentWorkspace } from "../memory/workspaces";
import type { Models } from "../models/models";
import type { Base } from "../store/base";
import { audiencesOf } from "../access/audience";
import { type Delegates, delegateTools } from "./delegate";
import { fileTools } from "./files";
import type { McpServers } from "./mcp";
import { memoryTools } from "./memory";
import type { Reaches } from "./reach";
import { recallTool } from "./recall";
import { sessionTools } from "./sessions";

const INSTRUCTIONS =
  "You are a helpful assistant on Tacet, a gateway that a team shares. Answer in the user's language, in Markdown. In a long chat, earlier messages are replaced by a summary: use the recall tool for their exact words, and never guess them. Lines that start with System: are events, not requests.";

const MEMORY =
  "Your workspace outlasts this chat. Append what is worth remembering to MEMORY.md, which you always see. Older notes are found by memory_search.";

const INCOGNITO =
  "This chat is incognito: it is kept only in memory. Save nothing outside it unless the user asks you to.";

const SUBAGENT = "You are a sub-agent. Do your task. Your final reply is your report.";

/** Below these windows, the full set would leave too little room for the conversation. */
const SMALL_WINDOW = 8000;
const TINY_WINDOW = 3500;
const ESSENTIAL = ["recall", "read", "write", "memory_search"];
/** Sub-agents cannot start others, and answer only by their report. */
const FOR_PARENTS = ["sessions_send", "sessions_spawn"];
/** Under a tenth of the window, even for a model that counts a quarter more than the estimate. */
const FILES_SHARE = 0.08;

export interface Outfitters {
  models: Models;
  reaches: Reaches;
  mcp: McpServers;
  delegates: Delegates;
}

function isOffered({ name }: Tool, session: Session, window: number): boolean {
  if (window < TINY_WINDOW) return name === "recall";
  if (window < SMALL_WINDOW) return ESSENTIAL.includes(name);
  return session.kind !== "subagent" || !FOR_PARENTS.includes(name);
}

/** Gives each session its system prompt and tools. */
export function createEquip(base: Base, { models, reaches, mcp, delegates }: Outfitters): Equip {
  const builtIn = [
    recallTool(base),
    ...fileTools(reaches),
    ...memoryTools(reaches),
    ...sessionTools(base, reaches, models),
    ...delegateTools(reaches, delegates),
  ];

  return async (session, window, opener) => {
    const reach = await reaches.ofFresh(session);
    const agent = agentWorkspace(base.state, session.agentId);
    const savesMemory = !session.incognito && window >= TINY_WINDOW;
    return {
      parts: [
        { name: "Instructions", text: savesMemory ? `${INSTRUCTIONS} ${MEMORY}` : INSTRUCTIONS },
        ...(session.incognito ? [{ name: "Incognito", text: INCOGNITO }] : []),
        ...(session.kind === "subagent" ? [{ name: "Sub-agent", text: SUBAGENT }] : []),
        ...promptFiles(agent, reach.workspace, Math.floor(FILES_SHARE * window)),
      ],
      tools: [
        ...builtIn.filter((tool) => isOffered(tool, session, window)),
        ...(await mcp.toolsFor(audiencesOf(session, reach, opener))),
      ],
    };
  };
}
