import { newThreadKey } from "../core/keys";
import { sha256, uuidOf } from "../core/secrets";

// The same seed always gives the same id, so that a second import finds what the first one stored.

export const threadKeyOf = (agentId: string, seed: string): string =>
  newThreadKey(agentId, false, uuidOf(seed));

/** The letter sets it apart from the ids that Tacet makes, which are hexadecimal. */
export const entryIdOf = (seed: string): string => `i${sha256(seed).slice(0, 15)}`;

export const isImportedId = (entryId: string): boolean => entryId.startsWith("i");
