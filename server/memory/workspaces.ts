import fs from "node:fs";
import path from "node:path";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Grant } from "../access/access";
import { AGENTS_OWN } from "../access/reach";
import type { State } from "../config/state";
import type { Events } from "../core/events";
import { mainKey } from "../core/keys";
import { sha256 } from "../core/secrets";
import type { Session } from "../core/session";
import { charges } from "./quota";
import { Workspace } from "./workspace";

const at = (state: State, agentId: string, ...rest: string[]): Workspace =>
  new Workspace(path.join(state.agents, agentId, ...rest));

/** Holds `AGENTS.md`, and the memory of the main session and of automation. */
export const agentWorkspace = (state: State, agentId: string): Workspace =>
  at(state, agentId, "workspace");

export const personWorkspace = (state: State, agentId: string, personId: string): Workspace =>
  at(state, agentId, "people", personId);

/** Keys can be long and differ only in case, so a digest names the folder. */
const roomWorkspace = (state: State, agentId: string, key: string): Workspace =>
  at(state, agentId, "rooms", sha256(key).slice(0, 32));

/** Where a run keeps files and memory: a place that only those who write in it can reach. */
export function grantedWorkspace(state: State, grant: Pick<Grant, "host" | "confined">): Workspace {
  const { key, agentId, kind, ownerId } = grant.host;
  if (grant.confined) return roomWorkspace(state, agentId, key);
  if (ownerId !== null) return personWorkspace(state, agentId, ownerId);
  // The threads and topics of a chat remember together with it.
  const room = kind === "thread" ? key.replace(/:(thread|topic):[^:]+$/, "") : key;
  if (AGENTS_OWN.includes(kind) || room === mainKey(agentId)) return agentWorkspace(state, agentId);
  return roomWorkspace(state, agentId, room);
}

/**
 * The workspace that a thread had while it was shared, now that it is private again. Its tools may
 * read it but not write there, or the team would get that text with the next sharing.
 */
export function formerWorkspace(state: State, { host, confined }: Grant): Workspace | null {
  if (confined) return null;
  const room = roomWorkspace(state, host.agentId, host.key);
  const isInUse = room.root === grantedWorkspace(state, { host, confined }).root;
  return !isInUse && fs.existsSync(room.root) ? room : null;
}

/** What the workspaces of all agents hold, counted as their quota is. */
export async function workspaceBytes(state: State): Promise<number> {
  const { agents } = state;
  let [bytes, seen] = [0, 0];
  for (const agentId of fs.existsSync(agents) ? fs.readdirSync(agents) : []) {
    for (const kind of ["workspace", "people", "rooms"]) {
      for (const charge of charges(at(state, agentId, kind).root)) {
        bytes += charge;
        if (++seen % 200 === 0) await yieldToOthers();
      }
    }
  }
  return bytes;
}

interface Dependencies {
  state: State;
  events: Events;
}

/** A group's workspace outlasts its session, since the group may write again. */
const ownsWorkspace = ({ kind, ownerId, incognito }: Session): boolean =>
  !incognito && (kind === "dashboard" || ownerId !== null);

/** Into the bin and back, the workspace that a session had while shared follows its key. */
export function moveWorkspace(state: State, session: Session, toKey: string): void {
  const from = roomWorkspace(state, session.agentId, session.key).root;
  if (!ownsWorkspace(session) || !fs.existsSync(from)) return;
  fs.renameSync(from, roomWorkspace(state, session.agentId, toKey).root);
}

/** The workspace that a person's session had while shared goes with it. */
export const roomThatGoesWith = (state: State, session: Session): Workspace | null =>
  ownsWorkspace(session) ? roomWorkspace(state, session.agentId, session.key) : null;

export function removeWorkspacesWithThreads({ state, events }: Dependencies): void {
  events.sessions.on(({ type, session }) => {
    const room = type === "session.removed" && roomThatGoesWith(state, session);
    if (room) fs.rmSync(room.root, { recursive: true, force: true });
  });
}
