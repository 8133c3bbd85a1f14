// A scope is a workspace, with the conversations that belong to it. Its name is the workspace's path.
import path from "node:path";
import type { State } from "../../config/state";
import type { PoolPart } from "../pool";
import type { Workspace } from "../workspace";
import { agentWorkspace, personWorkspace } from "../workspaces";

export const scopeOf = (state: State, { root }: Workspace): string =>
  path.relative(state.agents, root).replaceAll(path.sep, "/");

/** As a glob pattern. */
export const scopesOfPerson = (personId: string): string => `*/people/${personId}`;

export const workspaceOf = (state: State, { agentId, ownerId }: PoolPart): Workspace =>
  ownerId === null ? agentWorkspace(state, agentId) : personWorkspace(state, agentId, ownerId);

/** Null for a room, whose conversations inform no others. */
export function poolPartOf(scope: string): PoolPart | null {
  const [agentId = "", kind, ownerId = null] = scope.split("/");
  return kind === "rooms" ? null : { agentId, ownerId };
}
