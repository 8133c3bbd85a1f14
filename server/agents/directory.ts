import { type AgentRight, agentRightsOf, agentsFor, isConfigured } from "../access/agents";
import { audienceOfPerson } from "../access/audience";
import { mayUseModel } from "../access/models";
import type { GetConfig } from "../config/schema";
import type { Actor } from "../core/actor";
import type { AgentProfile } from "../core/agent";
import { GatewayError } from "../core/errors";
import type { FileRef } from "../core/files";
import type { Grantees } from "../core/grantees";
import { phrase } from "../core/phrase";
import type { OpenFile } from "../files/thread-files";
import type { Models } from "../models/models";
import { granteeNames } from "../people/grantees";
import type { Tables } from "../store/stores";

/** An agent as those who use it see it. */
export interface AgentRow extends Pick<AgentProfile, "id" | "name" | "description" | "starters"> {
  /** The model that its threads start on. */
  model: string;
  /** The viewer has to choose another. */
  modelIsClosed: boolean;
  /** A username. */
  owner: string | null;
  /** The configuration names it, so only there can it be removed. */
  configured: boolean;
  everyone: boolean;
  rights: AgentRight[];
}

/** What only its editors see. */
export interface AgentSettings
  extends Pick<AgentProfile, "instructions" | "model" | "tools" | "version">, Grantees {
  editors: Grantees;
  /** What the configuration sets, and so cannot be changed here. */
  fixed: ("name" | "model")[];
}

export interface AgentDetails extends AgentRow {
  files: FileRef[];
  settings: AgentSettings | null;
}

interface Dependencies {
  config: GetConfig;
  tables: Tables<"agents" | "files" | "groups" | "people">;
  models: Models;
}

/** Finds the agents that exist for someone, and shapes them for that viewer. */
export class AgentDirectory {
  constructor(private readonly deps: Dependencies) {}

  /** The way in for anyone who names an id. A hidden agent and a missing one give the same answer. */
  get(actor: Actor, id: string, right?: AgentRight): AgentProfile {
    const agent = agentsFor(this.deps, actor).find((each) => each.id === id);
    if (!agent) throw new GatewayError("not_found", phrase("There is no such agent."));
    if (!right || agentRightsOf(actor, agent).includes(right)) return agent;
    const message =
      right === "edit"
        ? phrase("Only the agent's editors can do that.")
        : phrase("Only the agent's maker and admins can do that.");
    throw new GatewayError("forbidden", message);
  }

  list(actor: Actor): Promise<AgentRow[]> {
    return Promise.all(agentsFor(this.deps, actor).map((agent) => this.row(actor, agent)));
  }

  async details(actor: Actor, agent: AgentProfile): Promise<AgentDetails> {
    const row = await this.row(actor, agent);
    const settings = row.rights.includes("edit") ? await this.settings(agent) : null;
    return { ...row, files: await this.deps.tables.agents.files(agent.id), settings };
  }

  /** Whoever may use an agent can have it quote its files, and so may download them. */
  async openFile(actor: Actor, agentId: string, id: string): Promise<OpenFile> {
    const { agents, files: table } = this.deps.tables;
    const ref = (await agents.files(this.get(actor, agentId).id)).find((file) => file.id === id);
    if (!ref) throw new GatewayError("not_found", phrase("There is no such file."));
    return { ref, table };
  }

  fixedOf(id: string): AgentSettings["fixed"] {
    const entry = this.deps.config().agents.entries[id];
    return (["name", "model"] as const).filter((field) => entry?.[field] !== undefined);
  }

  private async row(actor: Actor, agent: AgentProfile): Promise<AgentRow> {
    const { config, tables, models } = this.deps;
    const { id, name, description, starters, ownerId, users } = agent;
    const owner = ownerId === null ? null : await tables.people.find({ id: ownerId });
    const model = models.of({ agentId: id, model: null }).ref;
    return {
      id,
      name,
      description,
      starters,
      model,
      modelIsClosed: !mayUseModel(config(), [audienceOfPerson(actor)], model),
      owner: owner?.username ?? null,
      configured: isConfigured(this.deps, id),
      everyone: users === null,
      rights: agentRightsOf(actor, agent),
    };
  }

  private async settings(agent: AgentProfile): Promise<AgentSettings> {
    const { tables } = this.deps;
    const { id, instructions, model, tools, version, users, editors } = agent;
    return {
      instructions,
      model,
      tools,
      version,
      ...(await granteeNames(tables, users ?? [])),
      editors: await granteeNames(tables, editors),
      fixed: this.fixedOf(id),
    };
  }
}
