import { sumBy } from "es-toolkit";
import { GatewayError } from "../../core/errors";
import { DEFAULT_AGENT } from "../../core/keys";
import { LIMITS } from "../../core/limits";
import { phrase } from "../../core/phrase";
import type { EndReason } from "../../core/session";
import { listFiles } from "../../maintenance/files";
import { grantedWorkspace, personWorkspace } from "../../memory/workspaces";
import type { SessionChange } from "../../store/rows";
import { type Member, baseNameOf } from "../bundle";
import { type Fields, printed, recordsOf, stringOf } from "../fields";
import { threadKeyOf } from "../ids";
import { type Part, importConversation } from "../openclaw/conversation";
import { readOutline } from "../openclaw/outline";
import { memberSource } from "../openclaw/source";
import {
  type Contents,
  type ImportedSession,
  type Job,
  type Owner,
  type Progress,
  attempt,
  leftInBin,
  untouched,
} from "../report";
import { importAgents, importFolders, importMemory } from "./belongings";
import { asOwn, readSettings } from "./own";
import type { Parts } from "./parts";

const END_REASONS: EndReason[] = ["reset", "daily", "idle", "compacted", "restored", "abandoned"];

interface Known {
  account: Fields;
  agentIds: Map<string, string>;
  folderIds: Map<unknown, string>;
  binned: Set<string>;
}

/** Brings back what "Download my data" gave. Whatever was shared comes back private. */
class ArchiveImport {
  readonly sessions: ImportedSession[] = [];
  readonly files: string[] = [];
  /** The transcripts that threads hold, which a reset has also left among the archives. */
  private readonly inThreads = new Set<unknown>();

  constructor(
    private readonly job: Job,
    private readonly owner: Owner,
    private readonly parts: Parts,
    private readonly known: Known,
  ) {}

  async thread(folder: string): Promise<void> {
    const { job, owner, known } = this;
    const { store, folders, bin, state } = job.deps;
    const file = `${folder}/thread.json`;
    const thread = await this.parts.fields(job, file);
    const transcripts = recordsOf(thread.transcripts);
    if (transcripts.length === 0)
      throw new GatewayError("bad_request", phrase("It names no transcript."));
    for (const { sessionId } of transcripts) this.inThreads.add(sessionId);

    const agentId = known.agentIds.get(stringOf(thread.agentId)) ?? DEFAULT_AGENT;
    // The bin can hold several sessions of one key, but no two that began with the same transcript.
    const key = this.keyOf(agentId, printed(transcripts[0]?.sessionId));
    const present = await this.present(stringOf(thread.key), key);
    if (present) return void this.sessions.push(present);

    const parts: Part[] = [];
    let entries = 0;
    for (const [at, { sessionId, predecessorId, endReason }] of transcripts.entries()) {
      const member = this.parts.get(`${folder}/transcript-${at + 1}.jsonl`);
      if (!member)
        throw new GatewayError("bad_request", phrase("One of its transcripts is missing."));
      parts.push({
        ...(await this.partOf(member)),
        identity: printed(sessionId),
        continues: stringOf(predecessorId) || null,
        endReason: END_REASONS.find((reason) => reason === endReason),
      });
      // Their outlines are all held at once.
      entries += parts[at]?.outline.nodes.length ?? 0;
      if (entries > LIMITS.importLines) {
        throw new GatewayError("too_large", phrase("It is too large, and was left out."));
      }
    }
    if (parts.filter(({ endReason }) => !endReason).length !== 1) {
      throw new GatewayError(
        "bad_request",
        phrase("It does not say which transcript is the current one."),
      );
    }
    const settings = readSettings(job, file, thread, owner);
    const { created } = await this.store(key, agentId, parts, {
      ...settings,
      labelSource: settings.label && thread.labelSource !== "derived" ? "chosen" : "derived",
      pinned: thread.pinned === true,
      // Sub-agents, direct chats and API sessions would crowd the list of threads.
      archived: thread.archived === true || thread.kind !== "dashboard",
    });

    const host = created && (await store.sessions.load(key));
    if (!host) return;
    const room = grantedWorkspace(state, { host, confined: true });
    this.files.push(
      ...(await importMemory(job, owner, room, this.parts.below(`${folder}/memory`))),
    );
    const folderId = known.folderIds.get(thread.folderId);
    if (folderId) await folders.move(owner, [key], folderId);
    if (thread.binnedAt) await bin.put(owner, key);
  }

  /** What a deletion left becomes an archived thread. */
  async archive(member: Member): Promise<void> {
    const part = await this.partOf(member);
    const { header, nodes } = part.outline;
    if (this.inThreads.has(header?.id) || nodes.length === 0) return;
    this.inThreads.add(header?.id);
    const key = this.keyOf(DEFAULT_AGENT, part.identity);
    if (this.known.binned.has(key)) return;
    const settings = readSettings(this.job, member.name, header?.thread, this.owner);
    await this.store(key, DEFAULT_AGENT, [part], { ...settings, archived: true });
  }

  /** Whatever the file says, the seed is not one that another person or kind of import can have. */
  private keyOf(agentId: string, identity: string): string {
    return threadKeyOf(agentId, JSON.stringify([this.owner.personId, "tacet", identity]));
  }

  /** A thread that needs no import: the very one that was downloaded, or one in the bin. */
  private async present(formerKey: string, key: string): Promise<ImportedSession | undefined> {
    const original = await this.job.deps.store.sessions.load(formerKey);
    if (original?.ownerId === this.owner.personId) {
      return untouched(formerKey, original.sessionId);
    }
    const binned = [formerKey, key].find((each) => this.known.binned.has(each));
    return binned === undefined ? undefined : leftInBin(binned);
  }

  private async partOf(member: Member): Promise<Part> {
    const outline = await readOutline(memberSource(member), this.job.problems);
    return { identity: printed(outline.header?.id), sessionId: undefined, outline };
  }

  private async store(
    key: string,
    agentId: string,
    parts: Part[],
    settings: SessionChange,
  ): Promise<ImportedSession> {
    const { job, owner } = this;
    const own = { ownerId: owner.personId, importedAt: job.deps.clock.now() };
    const fields = { ...settings, ...own, key, agentId, kind: "dashboard" as const };
    const conversation = asOwn({ fields, parts }, owner, this.known.account.id);
    const session = await importConversation(job, conversation);
    this.sessions.push(session);
    return session;
  }
}

/** Imports a person's archive, and yields after each thread. */
export async function* importArchive(
  job: Job,
  owner: Owner | null,
  parts: Parts,
): AsyncGenerator<Progress, Partial<Contents>> {
  if (!owner) {
    throw new GatewayError(
      "bad_request",
      phrase("This is one person's archive. Name them with --owner."),
    );
  }
  const { deps, problems } = job;
  const bytesIn = (folder: string): number => sumBy(parts.below(folder), ([, { bytes }]) => bytes);
  const total = bytesIn("threads") + bytesIn("archives") + 1;
  let done = 0;
  yield { done, total };

  const account = await parts.fields(job, "account.json");
  const { ids: agentIds, added: agents } = await importAgents(job, owner, parts);
  const folderIds = await importFolders(job, owner, account);
  const binned = await deps.store.imports.binnedKeys(owner.personId);
  const run = new ArchiveImport(job, owner, parts, { account, agentIds, folderIds, binned });
  for (const folder of parts.foldersWith("threads", "thread.json")) {
    await attempt(folder, problems, () => run.thread(folder));
    yield { done: (done += bytesIn(folder)), total };
  }

  const { archives } = await listFiles(deps.state);
  const stillHere = new Set(archives.map((archive) => archive.path.split(/[\\/]/).at(-1)));
  for (const [name, member] of parts.below("archives")) {
    if (!stillHere.has(baseNameOf(member)))
      await attempt(name, problems, () => run.archive(member));
    yield { done: (done += member.bytes), total };
  }

  const { sessions, files } = run;
  const memories = parts.below("memory");
  for (const formerId of new Set(memories.map(([name]) => name.split("/", 1).join()))) {
    const [file, agentId] = [`memory/${formerId}`, agentIds.get(formerId)];
    const workspace = agentId && personWorkspace(deps.state, agentId, owner.personId);
    if (workspace) files.push(...(await importMemory(job, owner, workspace, parts.below(file))));
    else
      problems.push({
        file,
        message: phrase("Its agent is not available here, so it was left out."),
      });
  }
  yield { done: total, total };
  const found = sessions.length + memories.length + parts.below("agents").length;
  return { sessions, files, agents, foundNothing: found === 0 };
}
