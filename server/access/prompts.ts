import { type Actor, isAdmin } from "../core/actor";
import type { Session } from "../core/session";
import type { Grant } from "./access";

/** Whose memory a part of a system prompt is. Without a person it is the gateway's own. */
export interface MemoryOwner {
  personId: string | null;
}

/** The memory of a confined run is its thread's, and so belongs to all who read there. */
export const memoryOwnerOf = ({ host, confined }: Grant): MemoryOwner | undefined =>
  confined ? undefined : { personId: host.ownerId };

/** For a reader of a past request. Not even an admin reads another person's memory. */
export function seesPromptPart(actor: Actor, { memoryOf }: { memoryOf?: MemoryOwner }): boolean {
  if (!memoryOf) return true;
  return memoryOf.personId === null ? isAdmin(actor) : memoryOf.personId === actor.personId;
}

/** A private turn has its owner's own MCP servers, which sharing the thread later does not show. */
export const seesToolSet = (
  actor: Actor,
  { visibility, ownerId }: Pick<Session, "visibility" | "ownerId">,
): boolean =>
  visibility !== "private" || isAdmin(actor) || (ownerId !== null && ownerId === actor.personId);
