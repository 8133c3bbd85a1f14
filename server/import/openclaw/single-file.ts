import { DEFAULT_AGENT, sessionKey } from "../../core/keys";
import { sha256 } from "../../core/secrets";
import type { Job } from "../report";
import type { Conversation } from "./conversation";
import { type Outline, notATranscript, readOutline } from "./outline";
import { fileSource } from "./source";

/** The same seed always gives the same UUID, so that a second import finds the first one's thread. */
const uuidOf = (seed: string): string =>
  sha256(seed).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");

/** A thread for a transcript that no index names. */
export function threadOf(outline: Outline, agentId: string, seed = ""): Conversation {
  const { id } = outline.header ?? {};
  const identity = `${String(id)} ${outline.opening}`;
  const sessionId = typeof id === "string" && /^[\w.-]{1,128}$/.test(id) ? id : uuidOf(identity);
  const key = sessionKey(agentId, `dashboard:${uuidOf(identity + seed)}`);
  return { fields: { key, agentId, kind: "dashboard" }, parts: [{ identity, sessionId, outline }] };
}

/** One file as a thread. Someone who imports what another person already has gets their own. */
export async function readThread(
  { deps, problems }: Job,
  file: string,
  ownerId: string | null,
): Promise<Conversation> {
  const outline = await readOutline(fileSource(file), problems);
  if (!outline.header && !outline.nodes.some(({ type }) => type === "message")) {
    throw notATranscript();
  }
  if (!outline.header) problems.push({ file, line: 1, message: "The header is missing." });

  const shared = threadOf(outline, DEFAULT_AGENT);
  const holder = (await deps.store.sessions.load(shared.fields.key))?.ownerId;
  const taken = holder && ownerId && holder !== ownerId;
  const thread = taken ? threadOf(outline, DEFAULT_AGENT, ownerId) : shared;
  return { ...thread, fields: { ...thread.fields, ownerId } };
}
