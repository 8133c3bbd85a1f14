import { type GetConfig, agentIds } from "../config/schema";
import { type Actor, includesScope, isAdmin } from "../core/actor";
import { type AgentProfile, blankAgent } from "../core/agent";
import type { Tables } from "../store/stores";
import { type Who, idsOf, isEditorOf } from "./membership";
import { mayUseAgent } from "./rights";

/** An agent is named in the configuration, has a row, or both. */
export interface AgentSources {
  config: GetConfig;
  tables: Tables<"agents">;
}

export const isConfigured = ({ config }: AgentSources, id: string): boolean =>
  agentIds(config()).includes(id);

/** Also of an agent that is gone, since its sessions go on. What the configuration sets wins. */
export function agentOf(sources: AgentSources, id: string): AgentProfile {
  const row = sources.tables.agents.get(id) ?? { ...blankAgent(id), deleted: true };
  if (!isConfigured(sources, id)) return row;
  const entry = sources.config().agents.entries[id];
  const model = entry?.model ? null : row.model;
  return { ...row, name: entry?.name ?? row.name, model, deleted: false };
}

/** The agents that exist for someone: those of the configuration, and then the others by name. */
export function agentsFor(
  sources: AgentSources,
  who: Pick<Who, "scope" | "hiddenAgents">,
): AgentProfile[] {
  const made = sources.tables.agents.all.toSorted((a, b) => a.name.localeCompare(b.name));
  return [...new Set([...agentIds(sources.config()), ...made.map(({ id }) => id)])]
    .map((id) => agentOf(sources, id))
    .filter(({ id, deleted }) => !deleted && mayUseAgent(who, id));
}

/** `edit` changes what an agent does. `manage` says who may use and edit it, and deletes it. */
export type AgentRight = "edit" | "manage";

export function agentRightsOf(actor: Actor, agent: AgentProfile): AgentRight[] {
  if (!includesScope(actor.scope, "operator.write")) return [];
  if (isAdmin(actor) || agent.ownerId === actor.personId) return ["edit", "manage"];
  return isEditorOf(agent, idsOf(actor)) ? ["edit"] : [];
}

export const mayCreateAgent = ({ config }: AgentSources, actor: Actor): boolean =>
  isAdmin(actor) ||
  (includesScope(actor.scope, "operator.write") && config().agents.membersMayCreate);
