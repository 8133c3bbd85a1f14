import type { AgentDetails } from "@/server/agents/directory";
import { uploadAgain } from "../composer/files";
import { client, codeOf } from "../lib/api";
import { type AgentDraft, changeOf } from "./draft";

async function send(draft: AgentDraft, agent?: AgentDetails): Promise<AgentDetails> {
  const added = await Promise.all(draft.uploads.map(({ ready }) => ready));
  const change = {
    ...changeOf(draft, agent),
    files: [...draft.files, ...added].map(({ id }) => id),
  };
  return agent
    ? client.agents.update.mutate({ ...change, id: agent.id, version: draft.version })
    : client.agents.create.mutate({ ...change, name: draft.name });
}

/** An upload expires, and a restart of the gateway loses it, while the form can stay open for long. */
export function saveAgent(draft: AgentDraft, agent?: AgentDetails): Promise<AgentDetails> {
  return send(draft, agent).catch((error: unknown) => {
    if (codeOf(error) !== "NOT_FOUND" || draft.uploads.length === 0) throw error;
    draft.uploads.forEach(uploadAgain);
    return send(draft, agent);
  });
}
