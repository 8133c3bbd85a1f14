import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { deburr } from "es-toolkit";
import { agentOf } from "../access/agents";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import { type Actor, isAdmin } from "../core/actor";
import type { SessionStores, Tables } from "../store/stores";

export interface IdDependencies {
  config: GetConfig;
  state: State;
  stores: SessionStores;
  tables: Tables<"agents" | "cronJobs">;
}

const slugOf = (name: string): string =>
  deburr(name)
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 40) ?? "agent";

/** Whether a session, a cron job or a workspace still goes by the id. */
export async function hasRemains(
  { state, stores, tables }: IdDependencies,
  id: string,
): Promise<boolean> {
  return (
    fs.existsSync(path.join(state.agents, id)) ||
    (await tables.cronJobs.list()).some(({ agentId }) => agentId === id) ||
    (await stores.durable.sessions.anyWith(id)) ||
    (await stores.memory.sessions.anyWith(id))
  );
}

/** A new agent would answer in what a former one left, so a member can take up only their own. */
export async function isFree(deps: IdDependencies, actor: Actor, id: string): Promise<boolean> {
  const former = agentOf(deps, id);
  // `/agents/new` is the page that makes one.
  if (!former.deleted || id === "new") return false;
  if (isAdmin(actor) || former.ownerId === actor.personId) return true;
  return !deps.tables.agents.get(id) && !(await hasRemains(deps, id));
}

/** A member's always has a random end, so that it never tells which ids are taken. */
export async function newId(deps: IdDependencies, actor: Actor, name: string): Promise<string> {
  const slug = slugOf(name);
  const isPlain =
    isAdmin(actor) && (await isFree(deps, actor, slug)) && !(await hasRemains(deps, slug));
  return isPlain ? slug : `${slug}-${randomUUID().slice(0, 6)}`;
}
