import { type Audience, audienceOfPerson } from "../access/audience";
import type { Actor } from "../core/actor";
import type { AgentProfile, ToolChoice } from "../core/agent";
import { GatewayError } from "../core/errors";
import type { Grantees } from "../core/grantees";
import { DEFAULT_AGENT } from "../core/keys";
import { type Phrase, phrase } from "../core/phrase";
import type { Models } from "../models/models";
import { granteeIds, granteeNames } from "../people/grantees";
import type { Tables } from "../store/stores";

/** Who may use an agent, beside its maker and its editors, and who may edit it. */
interface Sharing extends Grantees {
  everyone: boolean;
  editors: Grantees;
}

/** What is left out stays as it is. */
export type AgentChange = Partial<
  Pick<AgentProfile, "name" | "description" | "instructions" | "model" | "tools" | "starters"> &
    Sharing & { files: string[] }
>;

export const changesSharing = ({ everyone, groups, people, editors }: AgentChange): boolean =>
  [everyone, groups, people, editors].some((value) => value !== undefined);

export interface ChangeDependencies {
  tables: Tables<"groups" | "people">;
  models: Models;
  toolSets: { choices(audience: Audience): Promise<ToolChoice[]> };
}

const refuse = (message: Phrase): GatewayError => new GatewayError("bad_request", message);

async function usersAfter(
  { tables }: ChangeDependencies,
  actor: Actor,
  { id, users }: AgentProfile,
  { everyone, groups, people }: AgentChange,
): Promise<string[] | null> {
  if (everyone) {
    if (!groups?.length && !people?.length) return null;
    throw refuse(phrase("everyone: an agent is open either to everyone, or to groups and people."));
  }
  if (everyone === undefined && !groups && !people) return users;
  if (id === DEFAULT_AGENT) throw refuse(phrase("The main agent is open to everyone."));
  const present = await granteeNames(tables, users ?? []);
  const names = { groups: groups ?? present.groups, people: people ?? present.people };
  return granteeIds(tables, actor, names, users);
}

/** An editor can add only the tools and the model that they may use, and keep what another added. */
export async function applyChange(
  deps: ChangeDependencies,
  actor: Actor,
  agent: AgentProfile,
  change: AgentChange,
): Promise<AgentProfile> {
  const { tables, models, toolSets } = deps;
  const { name = agent.name, description = agent.description, starters = agent.starters } = change;
  const { instructions = agent.instructions, tools = agent.tools, model = agent.model } = change;
  const audience = audienceOfPerson(actor);
  const choices = (await toolSets.choices(audience)).map(({ id }) => id);
  const unknown = tools?.find((id) => !choices.includes(id) && !agent.tools?.includes(id));
  if (unknown)
    throw refuse(
      phrase('tools: there is no tool "{unknown}". Try {choices}.', {
        unknown,
        choices: choices.join(", "),
      }),
    );
  return {
    ...agent,
    name,
    description,
    instructions,
    starters,
    model: model === null || model === agent.model ? model : models.choose(model, [audience]),
    tools: tools && [...new Set(tools)],
    users: await usersAfter(deps, actor, agent, change),
    editors: change.editors
      ? await granteeIds(tables, actor, change.editors, agent.editors)
      : agent.editors,
    version: agent.version + 1,
  };
}
