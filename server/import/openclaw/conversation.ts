import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { Entry } from "../../core/entries";
import { phrase } from "../../core/phrase";
import { sha256 } from "../../core/secrets";
import type { EndReason, Session, Transcript } from "../../core/session";
import type { Intake } from "../../files/files";
import { takeFileData } from "../../files/in-jsonl";
import type { SessionChange } from "../../store/rows";
import type { NewSession } from "../../store/sessions";
import type { Staged } from "../../store/staging";
import { giveWay } from "../pace";
import type { ImportDependencies, ImportedSession, Job } from "../report";
import { catchUp } from "./catch-up";
import type { Fields } from "../fields";
import { ForgottenEntries } from "./forgotten";
import type { Outline } from "./outline";
import { RowFields } from "./row-fields";
import { type Segment, readSegments } from "./segments";
import { checkUploadedEntry, checkUploadedThread, withPicturesAsFiles } from "./upload-limits";

/** One of a source's transcripts. */
export interface Part {
  /** Tells it from the key's other transcripts, on this import and on later ones. */
  identity: string;
  /** Kept if no other transcript has it. */
  sessionId: string | undefined;
  outline: Outline;
  /** Set unless the conversation goes on in this one. */
  endReason?: EndReason;
  /** The identity of the part that it continues, where the source says. */
  continues?: string | null;
}

/** All that a source holds for one key. */
export interface Conversation {
  /** Whatever is left unset here is taken from the transcript. */
  fields: NewSession;
  /** The source's own record of the session, which is kept with the transcript. */
  row?: Fields;
  /** Oldest first. */
  parts: Part[];
  /** Applied to each entry before it is stored. */
  adapt?: (entry: Entry) => Entry;
}

/** The hidden first entry of an imported transcript, by which a later import knows it. */
const markOf = (part: Part, segment: Segment, row: Fields | undefined): Entry => ({
  type: "custom",
  id: `import-${sha256(`${part.identity} ${segment.resetId}`).slice(0, 16)}`,
  timestamp: segment.startedAt,
  extra: {
    type: "custom",
    customType: "tacet.import",
    data: { header: { ...part.outline.header, thread: undefined }, row },
  },
});

type Current = SessionChange & Pick<Session, "sessionId" | "lastInteractionAt">;

/** In bytes. Indexing would be most of a large import, so the running gateway does the rest. */
const INDEXED_AT_ONCE = 2 * 1024 * 1024;

/** Stores what is new of one conversation. Transcripts are staged first and attached last. */
class Merge {
  private readonly store: ImportDependencies["store"];
  private readonly earlier: string[] = [];
  private current: Current | undefined;
  private entries = 0;
  private added = 0;
  private refused = 0;

  constructor(
    private readonly job: Job,
    private readonly conversation: Conversation,
    private readonly before: Session | null,
    private readonly intake: Intake,
    private readonly forgotten: ForgottenEntries,
  ) {
    this.store = job.deps.store;
  }

  async run(): Promise<ImportedSession> {
    const { fields, parts } = this.conversation;
    const fallbackTime = fields.updatedAt ?? this.job.deps.clock.now();
    const context = { channel: fields.channel ?? null, fallbackTime };
    let predecessorId: string | null = null;
    const sessionIds = new Map<string | null, string>();
    for (const part of parts) {
      if (part.continues !== undefined) predecessorId = sessionIds.get(part.continues) ?? null;
      for await (const segment of readSegments(part.outline, context, this.job.problems)) {
        const sessionId: string = await this.merge(part, segment, predecessorId);
        sessionIds.set(part.identity, sessionId);
        predecessorId = !segment.end && part.endReason === "compacted" ? sessionId : null;
      }
    }

    const { before, entries, added } = this;
    const current = this.successor();
    if (!this.job.dryRun) await this.attach(current);
    const sessionId = (current ?? before)?.sessionId ?? "";
    const stored = entries - this.refused - (this.job.dryRun ? added : 0);
    return { key: fields.key, sessionId, entries, added, stored, created: !before };
  }

  private async merge(part: Part, segment: Segment, predecessorId: string | null): Promise<string> {
    const { fields, row } = this.conversation;
    const endReason = segment.end?.endReason ?? part.endReason;
    const mark = markOf(part, segment, endReason ? undefined : row);
    const rowFields = new RowFields(mark);
    const entries = rowFields.watch(this.withFiles(segment.entries, part.outline.source.file));

    let sessionId = this.before && (await this.store.imports.locate(fields.key, mark.id));
    if (sessionId) {
      const { file } = part.outline.source;
      const { added, refused } = await catchUp(
        this.job,
        { key: fields.key, sessionId, file },
        entries,
        rowFields,
      );
      this.added += added;
      this.refused += refused;
    } else {
      sessionId = await this.freeId(segment.end ? undefined : part.sessionId);
      const { startedAt } = segment;
      const endedAt = segment.end?.endedAt ?? part.outline.nodes.at(-1)?.timestamp ?? startedAt;
      const transcript = {
        sessionId,
        startedAt,
        predecessorId,
        ...(endReason && { endReason, endedAt }),
      };
      const staged = await this.stage(entries, transcript);
      if (endReason) this.earlier.push(sessionId);
      else {
        const known = this.forgotten.withoutTitle(fields);
        this.current = { ...rowFields.complete(known, row !== undefined), ...staged };
      }
      this.added += rowFields.count;
    }
    this.entries += rowFields.count;
    return sessionId;
  }

  private async *withFiles(entries: AsyncIterable<Entry>, file: string): AsyncGenerator<Entry> {
    const { dryRun, isUpload, problems } = this.job;
    // A problem never quotes a message, so it does not name the file.
    const report = (): number =>
      problems.push({
        file,
        message: phrase("An attached file could not be read, and was left out."),
      });
    for await (const read of entries) {
      await giveWay();
      const entry = this.forgotten.leftOf(read, this.conversation.adapt?.(read) ?? read);
      if (dryRun) yield entry;
      else if (!isUpload) yield await takeFileData(this.intake, entry, report);
      else {
        const light = await takeFileData(this.intake, withPicturesAsFiles(entry), report);
        await checkUploadedEntry(light);
        yield light;
      }
    }
  }

  private async freeId(wanted: string = randomUUID()): Promise<string> {
    const key = await this.store.imports.keyOf(wanted);
    if (key) return randomUUID();
    const leftByKilledImport = key === null;
    if (leftByKilledImport && !this.job.dryRun) await this.store.staging.purge([wanted]);
    return wanted;
  }

  private async stage(
    entries: AsyncIterable<Entry>,
    transcript: Pick<Transcript, "sessionId" | "startedAt">,
  ): Promise<Pick<Staged, "sessionId">> {
    if (!this.job.dryRun) {
      const defersIndex = (bytes: number): boolean => (this.job.bytes += bytes) > INDEXED_AT_ONCE;
      return this.store.staging.stage(entries, transcript, defersIndex);
    }
    await finished(Readable.from(entries).resume());
    return { sessionId: transcript.sessionId };
  }

  /** Where Tacet and the source both have a conversation under the key, the later one goes on. */
  private successor(): Current | undefined {
    const { before, current } = this;
    if (!current || !before?.bytes || before.lastInteractionAt <= current.lastInteractionAt) {
      return current;
    }
    this.earlier.push(current.sessionId);
    return undefined;
  }

  private async attach(current: Current | undefined): Promise<void> {
    const { before, store } = this;
    const { events, clock } = this.job.deps;
    const { key, agentId, kind, ownerId } = this.conversation.fields;
    let session = before;
    if (current && !before) {
      session = await store.sessions.create({ ...current, key, agentId, kind }, clock.now());
    } else if (current && before) {
      const { label, labelSource, pinned, archived, ...change } = current;
      const title = before.labelSource === "derived" && { label, labelSource };
      const renewal = {
        endReason: "reset" as const,
        change: { ...change, ...title, ownerId: before.ownerId },
      };
      session = await store.sessions.renew(key, renewal, clock.now());
    }
    if (session?.ownerId === null && ownerId) {
      // An owner that the first import lacked, as when it ran before there were accounts.
      const { updatedAt } = (await store.sessions.load(key)) ?? session;
      session = await store.sessions.update(key, { ownerId }, updatedAt);
    }
    for (const sessionId of this.earlier)
      await store.imports.attachEarlier(key, sessionId, clock.now());
    if (session && session !== before) {
      events.sessions.emit({ type: "session.changed", session, before: before ?? undefined }, key);
    }
  }
}

export async function importConversation(
  job: Job,
  conversation: Conversation,
): Promise<ImportedSession> {
  if (job.isUpload) checkUploadedThread(conversation.parts.map(({ outline }) => outline));
  const before = await job.deps.store.sessions.load(conversation.fields.key);
  const ownerId = before?.ownerId ?? conversation.fields.ownerId;
  const holder = { key: conversation.fields.key, ownerId: ownerId ?? null };
  const forgotten = new ForgottenEntries(await job.deps.store.imports.forgottenBy(holder.ownerId));
  return job.deps.gate.pass(ownerId, () =>
    job.deps.files.receive(holder, (intake) =>
      new Merge(job, conversation, before, intake, forgotten).run(),
    ),
  );
}
