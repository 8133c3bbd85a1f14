import type { AgentChange } from "@/server/agents/changes";
import type { AgentDetails, AgentSettings } from "@/server/agents/directory";
import type { FileRef } from "@/server/core/files";
import type { Grantees } from "@/server/core/grantees";
import { type Upload, withUploads } from "../composer/files";
import { client, queryClient, trpc } from "../lib/api";
import { linesOf } from "../lib/text";
import { createUnsaved } from "../lib/unsaved";
import { NOBODY } from "../people/grantees";

/** An agent as its form holds it. */
export interface AgentDraft {
  name: string;
  description: string;
  instructions: string;
  /** Empty for the default. */
  model: string;
  tools: string[] | null;
  /** Those that it has and keeps, and the new ones. */
  files: FileRef[];
  uploads: Upload[];
  /** One to a line. */
  starters: string;
  audience: "private" | "chosen" | "everyone";
  users: Grantees;
  editors: Grantees;
  /** The version that the editing began from. */
  version: number;
}

export interface FieldsProps {
  agent?: AgentDetails;
  draft: AgentDraft;
  set: (fields: Partial<AgentDraft>) => void;
  /** The draft as it is by now, for what ends later. Undefined once it is saved or discarded. */
  latest: () => AgentDraft | undefined;
}

/** By the agent's id, which is empty for a new one. */
export const agentDrafts = createUnsaved<AgentDraft>();

export function draftOf(agent?: AgentDetails): AgentDraft {
  const settings: Partial<AgentSettings> = agent?.settings ?? {};
  const { instructions = "", model, tools = null, version = 0 } = settings;
  const { groups = [], people = [], editors = NOBODY } = settings;
  const isChosen = groups.length + people.length > 0;
  return {
    name: agent?.name ?? "",
    description: agent?.description ?? "",
    files: agent?.files ?? [],
    uploads: [],
    starters: agent?.starters.join("\n") ?? "",
    audience: agent?.everyone ? "everyone" : isChosen ? "chosen" : "private",
    instructions,
    model: model ?? "",
    tools,
    users: { groups, people },
    editors,
    version,
  };
}

/** Without what the viewer may not change. */
function changeOf(draft: AgentDraft, agent?: AgentDetails): AgentChange {
  const { name, description, instructions, tools, audience, users, editors } = draft;
  const fixed = agent?.settings?.fixed ?? [];
  const manages = agent?.rights.includes("manage") ?? true;
  return {
    description,
    instructions,
    tools,
    name: fixed.includes("name") ? undefined : name,
    model: fixed.includes("model") ? undefined : draft.model || null,
    starters: linesOf(draft.starters),
    ...(manages && { everyone: audience === "everyone", editors }),
    ...(manages && (audience === "chosen" ? users : NOBODY)),
  };
}

export const saveAgent = (draft: AgentDraft, agent?: AgentDetails): Promise<AgentDetails> =>
  withUploads(draft.uploads, (added) => {
    const files = [...draft.files.map(({ id }) => id), ...added];
    const change = { ...changeOf(draft, agent), files };
    return agent
      ? client.agents.update.mutate({ ...change, id: agent.id, version: draft.version })
      : client.agents.create.mutate({ ...change, name: draft.name });
  });

export async function refreshAgents(): Promise<void> {
  void queryClient.invalidateQueries(trpc.gateway.options.queryFilter());
  await queryClient.invalidateQueries(trpc.agents.pathFilter());
}
