import { type Actor, type Membership, SCOPE_OF_ROLE } from "../core/actor";
import type { AgentProfile } from "../core/agent";
import type { Reader } from "../store/match";
import type { Person } from "../store/people";
import type { Tables } from "../store/stores";

/** As much of an actor as rights depend on. */
export type Who = Pick<Actor, "personId" | "name" | "scope" | keyof Membership>;

export type MembershipTables = Tables<"groups" | "agents">;

/** Something is open to a person if it lists one of these. */
export const idsOf = ({ personId, groups }: Pick<Who, "personId" | "groups">): string[] =>
  personId === null ? [] : [personId, ...groups.map(({ id }) => id)];

export const readerOf = (who: Who): Reader => ({ ids: idsOf(who), hiddenAgents: who.hiddenAgents });

export const isEditorOf = ({ ownerId, editors }: AgentProfile, ids: string[]): boolean =>
  ids.some((id) => id === ownerId || editors.includes(id));

const isUserOf = (agent: AgentProfile, ids: string[]): boolean =>
  agent.users === null || agent.users.some((id) => ids.includes(id)) || isEditorOf(agent, ids);

/** Without a person, that of someone who has no account. */
export function membershipOf(tables: MembershipTables, personId: string | null): Membership {
  const groups = tables.groups.all
    .filter(({ members }) => personId !== null && members.has(personId))
    .map(({ id, name }) => ({ id, name }));
  const ids = idsOf({ personId, groups });
  const hidden = tables.agents.all.filter((agent) => !isUserOf(agent, ids));
  return { groups, hiddenAgents: hidden.map(({ id }) => id) };
}

/** A person with all the rights of their role. */
export const whoIs = (tables: MembershipTables, person: Person): Who & { personId: string } => ({
  personId: person.id,
  name: person.username,
  scope: SCOPE_OF_ROLE[person.role],
  ...membershipOf(tables, person.id),
});
