import { Mutex } from "async-mutex";
import { partition } from "es-toolkit";
import { canWrite } from "../access/account";
import { holdAgainstErasing } from "../access/holds";
import { accountOf } from "../access/principals";
import type { WriteGate } from "../access/write-gate";
import type { Agents } from "../agents/agents";
import type { ConfigFile } from "../config/file";
import { granteeEdits } from "../config/grantees";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import { GatewayError, codeOf } from "../core/errors";
import { thenRest } from "../core/pace";
import { type Phrase, phrase } from "../core/phrase";
import type { Session } from "../core/session";
import type { Uploads } from "../files/uploads";
import type { OwnImports } from "../import/own-imports";
import type { MemorySync } from "../memory/providers/sync";
import type { Audit } from "../people/audit";
import type { People } from "../people/people";
import type { Controls } from "../runs/controls";
import type { Runs } from "../runs/runs";
import type { Processes } from "../runtimes/acp/processes";
import { identityId, parseIdentity } from "../sessions/origin";
import type { Sessions } from "../sessions/sessions";
import type { Person } from "../store/people";
import type { SessionStores, Tables } from "../store/stores";
import { removeFiles } from "./erase-files";

/** What the team would lose by an erasure. */
export interface ErasurePreview {
  /** The shared threads, which can be handed over. */
  sharedThreads: number;
  /** What other people wrote in those threads' current transcripts. */
  teammateMessages: number;
  /** Shared direct chats, API sessions and sub-agents, which go in any case. */
  otherSharedSessions: number;
  /** Says which hold stops the erasure. */
  hold?: Phrase;
}

export interface Erased {
  username: string;
  sessions: number;
  archives: number;
  handedOver?: { to: string; threads: number };
  /** A memory provider has not confirmed that it forgot them. It is asked until it does. */
  memoryPending?: true;
  /** Something is reading the store, and their text leaves the disk only once that has ended. */
  diskPending?: true;
}

interface Dependencies {
  config: GetConfig;
  configFile: ConfigFile;
  state: State;
  stores: SessionStores;
  tables: Tables<"people" | "senders" | "heldMessages" | "holds" | "scrub">;
  gate: WriteGate;
  audit: Audit;
  people: People;
  agents: Agents;
  uploads: Uploads;
  ownImports: OwnImports;
  memorySync: MemorySync;
  sessions: Sessions;
  runs: Runs;
  controls: Controls;
  processes: Processes;
}

/** The key of any other kind of session can hold the username, which someone else may take next. */
const canBeHandedOver = ({ kind }: Session): boolean => kind === "dashboard";

/** Removes a person with all that is theirs. */
export class Erasure {
  private readonly lock = new Mutex();

  constructor(private readonly deps: Dependencies) {}

  async preview(username: string): Promise<ErasurePreview> {
    const { sessions, transcripts } = this.deps.stores.durable;
    const person = await this.deps.people.get(username);
    const hold = (await holdAgainstErasing(this.deps.tables, person)) ?? undefined;
    const [threads, others] = partition(await sessions.sharedBy(person.id), canBeHandedOver);
    let teammateMessages = 0;
    for (const thread of threads) teammateMessages += await transcripts.countGuestMessages(thread);
    return {
      sharedThreads: threads.length,
      teammateMessages,
      otherSharedSessions: others.length,
      hold,
    };
  }

  /** One at a time, so that nobody is handed threads while they are being erased themselves. */
  erase(actor: Actor, username: string, handOverTo?: string): Promise<Erased> {
    const { tables, gate, audit, people } = this.deps;
    return this.lock.runExclusive(async () => {
      const person = await people.get(username);
      const heir = handOverTo === undefined ? undefined : await this.heirOf(person, handOverTo);
      await this.requireNoHold(person);
      gate.close(person.id);
      const erased = await this.remove(actor, person, heir).catch((error: unknown) => {
        gate.reopen(person.id);
        throw error;
      });
      await audit.record(actor, "user.erase", person.username);
      return { ...erased, diskPending: !(await tables.scrub()) || undefined };
    });
  }

  private async requireNoHold(person: Pick<Person, "id" | "username">): Promise<void> {
    const hold = await holdAgainstErasing(this.deps.tables, person);
    if (hold) throw new GatewayError("conflict", hold);
  }

  private async heirOf(person: Person, name: string): Promise<Person> {
    const heir = await this.deps.people.get(name);
    if (heir.id !== person.id && canWrite(heir)) return heir;
    const message = phrase(
      "{username} cannot take the threads. Choose another member or admin, who is not disabled.",
      { username: heir.username },
    );
    throw new GatewayError("bad_request", message);
  }

  /** The account is disabled first and removed last, so an erasure that fails can be run again. */
  private async remove(actor: Actor, { id, username }: Person, heir?: Person): Promise<Erased> {
    const { state, stores, tables, gate, people, runs } = this.deps;
    await people.update(actor, username, { disabled: true });
    await this.deps.ownImports.discard(id);
    await gate.drain(id);
    // One may have been on its way in when the gate closed.
    await this.requireNoHold({ id, username });
    this.deps.uploads.discard(id);
    await runs.stopAllOf((asker) => accountOf(asker) === id);
    const handedOver = heir && { to: heir.username, threads: await this.handOver(actor, id, heir) };
    const sessions = await this.removeSessions(id);
    // Those of messages that were still waiting in other people's threads.
    await this.deps.stores.durable.removeUnusedFiles();
    for (const { filings } of [stores.memory, stores.durable]) await filings.clear(id);
    for (const { feedback } of [stores.memory, stores.durable]) await feedback.removeAllBy(id);
    await stores.durable.turns.removeMemoryOf(id);
    await this.deps.processes.settled();
    const archives = await removeFiles(state, id);
    const memoryPending = !(await this.deps.memorySync.forgetPerson(id)) || undefined;
    await this.deps.agents.disown(id, heir?.id ?? null);
    await this.dropHeldMessages(id, username);
    await thenRest(() => this.dropFromConfig(username));
    await tables.people.remove(id);
    return { username, sessions, archives, handedOver, memoryPending };
  }

  private dropFromConfig(username: string): void {
    const { config, configFile } = this.deps;
    // Whoever takes the username next would otherwise own these identities' messages.
    if (Object.hasOwn(config().session.identityLinks, username)) {
      configFile.edit([{ path: ["session", "identityLinks", username] }]);
    }
    const edits = granteeEdits(config(), "people", username);
    if (edits.length > 0) configFile.edit(edits);
  }

  private async dropHeldMessages(id: string, username: string): Promise<void> {
    const { senders, heldMessages } = this.deps.tables;
    const config = this.deps.config();
    const [, linked = []] =
      Object.entries(config.session.identityLinks).find(([name]) => name === username) ?? [];
    for (const text of linked) await heldMessages.remove(identityId(config, parseIdentity(text)));
    for (const { identity } of await senders.list(id)) await heldMessages.remove(identity);
  }

  /** A thread keeps only what the team could see. Teammates' turns in it go on meanwhile. */
  private async handOver(actor: Actor, ownerId: string, heir: Person): Promise<number> {
    const { stores, audit, sessions } = this.deps;
    const { transcripts, staging, runs } = stores.durable;
    const threads = (await stores.durable.sessions.sharedBy(ownerId)).filter(canBeHandedOver);
    for (const thread of threads) {
      await audit.recordAct(actor, thread, "handover");
      const earlier = (await transcripts.list(thread.key)).filter(
        ({ endedAt }) => endedAt !== null,
      );
      await staging.purge(earlier.map(({ sessionId }) => sessionId));
      await runs.forgetFinished(thread.key);
      await stores.durable.turns.releasePrompts(thread.key);
      await sessions.update(thread, { ownerId: heir.id, pinned: false });
    }
    return threads.length;
  }

  private async removeSessions(ownerId: string): Promise<number> {
    const { stores, controls } = this.deps;
    let removed = 0;
    for (const { sessions } of [stores.memory, stores.durable]) {
      // One at a time, since a session can take its sub-agents with it, or expire meanwhile.
      for (let session; (session = await sessions.anyOwnedBy(ownerId)); removed++) {
        await controls.remove(session, { archive: false }).catch((error: unknown) => {
          if (codeOf(error) !== "not_found") throw error;
        });
      }
    }
    return removed;
  }
}
