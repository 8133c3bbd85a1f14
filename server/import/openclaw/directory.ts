import type { Config } from "../../config/schema";
import { hold, isHeld, release } from "../../maintenance/import-hold";
import { giveWay } from "../pace";
import type { ImportedSession, Job, Progress } from "../report";
import { openAgent, readSession, readUnindexed } from "./agent";
import { copyArchives } from "./archives";
import { type Conversation, importConversation } from "./conversation";
import type { AgentFolder } from "./folders";

export interface AgentResult {
  sessions: ImportedSession[];
  archives: string[];
}

/** Imports one agent's sessions and archives, and yields after each session. */
export async function* importAgent(
  job: Job,
  folder: AgentFolder,
  options: { ownerId: string | null; config: Config },
): AsyncGenerator<Progress, AgentResult> {
  const { agentId } = folder;
  const { deps, dryRun } = job;
  const listing = await openAgent(job, folder);
  try {
    const readers: (() => Promise<Conversation | null>)[] = [
      ...listing.sessions.map((listed) => () => readSession(job, listed, { agentId, ...options })),
      ...listing.unindexed.map((part) => () => readUnindexed(job, part, agentId)),
    ];
    // Set ahead of the first write, so that not even a killed import is open to pruning.
    const wasHeld = isHeld(deps.state);
    if (!dryRun) hold(deps.state);

    const sessions: ImportedSession[] = [];
    for (const [done, read] of readers.entries()) {
      yield { agentId, done, total: readers.length };
      await giveWay();
      const conversation = await read();
      if (conversation) sessions.push(await importConversation(job, conversation));
    }
    const archives = await copyArchives(job, agentId, listing.archives);
    yield { agentId, done: readers.length, total: readers.length };

    const changed =
      archives.length > 0 || sessions.some(({ created, added }) => created || added > 0);
    // Set again, because a preview while this ran showed only a part.
    if (changed && !dryRun) hold(deps.state);
    else if (!wasHeld && !dryRun) release(deps.state);
    return { sessions, archives };
  } finally {
    listing.close();
  }
}
