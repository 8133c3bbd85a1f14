import { memoize } from "es-toolkit";
import { type Entry, isOnPath } from "../../core/entries";
import { emptied } from "../../core/forgotten";
import { DEFAULT_AGENT } from "../../core/keys";
import { LIMITS } from "../../core/limits";
import { userMessage } from "../../core/messages";
import { type Phrase, phrase } from "../../core/phrase";
import type { Session } from "../../core/session";
import { oneLine } from "../../core/text";
import type { Intake } from "../../files/files";
import { withStaged } from "../../sessions/staging";
import { titleOf } from "../../sessions/titles";
import { entryIdOf, isImportedId, threadKeyOf } from "../ids";
import { giveWay, mapGivingWay } from "../pace";
import type { ImportedSession, Job, Owner } from "../report";
import type { Attachments } from "./attachments";
import type { Chat, Format } from "./chat";
import { type Origin, entriesOf } from "./entries";
import type { Placed } from "./tree";

export interface Incoming {
  format: Format["id"];
  chat: Chat;
  /** At least one. */
  messages: Placed[];
  /** Says something of this conversation in the report. */
  report: (message: Phrase) => void;
}

const newest = (messages: Placed[]): number =>
  messages.reduce((latest, { time }) => Math.max(latest, time), 0);

/** The store needs to be told a parent only where that is not the entry before. */
async function* inSequence(entries: AsyncIterable<Entry>): AsyncGenerator<Entry> {
  let previousId: string | null = null;
  for await (const entry of entries) {
    const follows = entry.position?.parentId === previousId;
    previousId = entry.id;
    yield follows ? { ...entry, position: { onPath: isOnPath(entry) } } : entry;
  }
}

/** One conversation on its way into a thread. Its ids are made of its owner's, so no two people share one. */
export class Thread {
  readonly key: string;
  private readonly origin: Origin;
  private forgotten = new Set<string>();

  constructor(
    private readonly job: Job,
    private readonly owner: Owner | null,
    private readonly incoming: Incoming,
    private readonly attachments: Attachments,
  ) {
    const { format, chat, messages } = incoming;
    const identity = chat.id || [chat.createdAt, messages[0]?.id, messages[0]?.text];
    const key = threadKeyOf(DEFAULT_AGENT, JSON.stringify([owner?.personId, format, identity]));
    this.key = key;
    this.origin = {
      format,
      author: owner ? { id: owner.personId, name: owner.name } : undefined,
      idOf: memoize(({ id }: Placed) => entryIdOf(`${key} ${id}`)),
    };
  }

  async store(isInBin: boolean): Promise<ImportedSession> {
    const { store, gate, files } = this.job.deps;
    const { key } = this;
    const { messages } = this.incoming;
    const ownerId = this.owner?.personId ?? null;
    const entries = messages.length;
    const result = { key, sessionId: "", entries, added: 0, stored: entries, created: false };
    if (isInBin) return { ...result, inBin: true };

    this.forgotten = new Set((await store.imports.forgottenBy(ownerId)).map(({ id }) => id));
    const before = await store.sessions.load(key);
    const held = before ? await store.imports.transcriptsByEntry(key) : new Map<string, string>();
    const isHeld = await mapGivingWay(messages, (message) => held.has(this.origin.idOf(message)));
    const fresh = messages.filter((_, at) => !isHeld[at]);
    const known = { ...result, sessionId: before?.sessionId ?? "", created: !before };
    if (fresh.length === 0) return known;
    if (this.job.dryRun) return { ...known, added: fresh.length, stored: entries - fresh.length };

    return gate.pass(ownerId, () =>
      files.receive({ key, ownerId }, async (intake) => {
        if (!before) return { ...known, sessionId: await this.create(intake), added: entries };
        const added = await this.extend(before, fresh, held, intake);
        return { ...known, added, stored: entries - fresh.length + added };
      }),
    );
  }

  private isForgotten(message: Placed): boolean {
    return this.forgotten.has(this.origin.idOf(message));
  }

  private async *entries(messages: Placed[], intake: Intake): AsyncGenerator<Entry> {
    for (const placed of messages) {
      await giveWay();
      const isForgotten = this.isForgotten(placed);
      const files = isForgotten ? [] : await this.attachments.store(intake, placed);
      for (const entry of entriesOf(placed, files, this.origin)) {
        const isGone = isForgotten || this.forgotten.has(entry.id);
        yield isGone ? { ...entry, message: emptied(entry.message) } : entry;
      }
    }
  }

  /** Products make a title of the first words, so it does not come back once those are forgotten. */
  private title(): Pick<Session, "label" | "labelSource"> {
    const { chat, messages } = this.incoming;
    const label = oneLine(chat.title.replace(/\p{Cc}/gu, " "), LIMITS.labelLength);
    const isSafe = !messages.slice(0, 2).some((message) => this.isForgotten(message));
    if (label && isSafe) return { label, labelSource: "chosen" };
    const first = messages.find(
      (each) => each.onPath && each.role === "user" && each.text && !this.isForgotten(each),
    );
    return { label: (first && titleOf(userMessage(first.text))) ?? null, labelSource: "derived" };
  }

  private create(intake: Intake): Promise<string> {
    const { store, clock, events } = this.job.deps;
    const { chat, messages } = this.incoming;
    const updatedAt = newest(messages);
    const startedAt = messages.reduce((first, { time }) => Math.min(first, time), updatedAt);
    const fields = {
      key: this.key,
      agentId: DEFAULT_AGENT,
      kind: "dashboard" as const,
      ...this.title(),
      ownerId: this.owner?.personId,
      archived: chat.archived,
      pinned: chat.pinned,
      sessionStartedAt: startedAt,
      lastInteractionAt: updatedAt,
      updatedAt,
      importedAt: clock.now(),
    };
    const entries = inSequence(this.entries(messages, intake));
    return withStaged(store.staging, entries, { startedAt }, async (staged) => {
      const session = await store.sessions.create({ ...fields, ...staged }, clock.now());
      events.sessions.emit({ type: "session.changed", session }, session.key);
      return session.sessionId;
    });
  }

  /**
   * New messages join as versions, which disturbs no turn. The thread then moves to the export's
   * branch, unless it has gone on in Tacet.
   */
  private async extend(
    before: Session,
    fresh: Placed[],
    held: Map<string, string>,
    intake: Intake,
  ): Promise<number> {
    const { store, clock, controls, events } = this.job.deps;
    const { messages, report } = this.incoming;
    const { key } = this;
    const homes = messages.flatMap((message) => held.get(this.origin.idOf(message)) ?? []);
    const [sessionId = before.sessionId] = homes;
    if (!(await store.transcripts.family(before)).includes(sessionId)) {
      report(phrase("The thread has been reset in Tacet, so its new messages were left out."));
      return 0;
    }

    const leaf = messages.findLast(({ onPath }) => onPath);
    for await (const entry of this.entries(fresh, intake)) {
      await store.imports.addVersion(sessionId, entry);
    }
    const updatedAt = Math.max(before.updatedAt, newest(fresh));
    const session = await store.sessions.update(key, { importedAt: clock.now() }, updatedAt);
    events.sessions.emit({ type: "session.changed", session, before }, key);

    const lastId = await store.imports.lastMessageId(session.sessionId);
    if (controls.isBusy(key) || (lastId && !isImportedId(lastId))) {
      report(
        phrase("The thread has gone on in Tacet too, so its new messages are another version."),
      );
    } else if (leaf) await controls.selectVersion(key, this.origin.idOf(leaf));
    return fresh.length;
  }
}
