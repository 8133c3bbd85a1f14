import { sumBy } from "es-toolkit";
import { GatewayError, codeOf } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { type Phrase, phrase, sizePhrase } from "../../core/phrase";
import { oneLine } from "../../core/text";
import { type Member, baseNameOf, readFields } from "../bundle";
import { type Fields, fieldsOf, listOf, recordsOf, stringOf } from "../fields";
import { giveWay } from "../pace";
import {
  type Contents,
  type ImportedSession,
  type Job,
  type Owner,
  type Progress,
  attempt,
} from "../report";
import { Attachments } from "./attachments";
import { chatgpt } from "./chatgpt";
import { claude } from "./claude";
import { libreChat } from "./librechat";
import { openWebUi } from "./open-webui";
import { TOO_LARGE, readRecords } from "../records";
import { Thread } from "./threads";
import { placeMessages } from "./tree";

const FORMATS = [chatgpt, claude, libreChat, openWebUi];
const MANIFEST = "export_manifest.json";
/** A file that begins with this many records of no known format is not read to its end. */
const HOPELESS_RECORDS = 100;

export const isConversations = (name: string): boolean =>
  /^conversations(-\d+)?\.json$/i.test(name);

const partsListedIn = ({ logical_files: files }: Fields): string[] =>
  listOf(fieldsOf(fieldsOf(files)["conversations.json"]).files).map(stringOf);

/** What to choose instead of a file that holds no conversation. */
function adviceOn(record: Fields): Phrase {
  if ("data_files" in record) {
    const zips = recordsOf(record.data_files).filter((file) => file.category === "conversations");
    const names = zips.map(({ filename }) => stringOf(filename)).join(", ");
    return phrase(
      "This is Claude's list of downloads, and holds no conversations. Download {names} from its links, and import that.",
      { names: oneLine(names, 200) || "conversations-000.zip" },
    );
  }
  if ("logical_files" in record) {
    return phrase(
      "This is ChatGPT's list of files, and holds no conversations. Import the whole zip, or each conversations-000.json and so on.",
    );
  }
  if ("docs" in record || "prompt_template" in record) {
    return phrase(
      "This is a project of Claude's, and holds no conversations. Import the zip with conversations.json.",
    );
  }
  return phrase(
    "The file is not an export of ChatGPT, Claude, Open WebUI or LibreChat, and not a transcript.",
  );
}

class ChatImport {
  /** By key, since an export can hold a conversation twice. */
  readonly sessions = new Map<string, ImportedSession>();
  empty = 0;
  private records = 0;
  private done = 0;

  constructor(
    private readonly job: Job,
    private readonly owner: Owner | null,
    private readonly attachments: Attachments,
    private readonly binned: Set<string>,
  ) {}

  async *read(member: Member, total: number): AsyncGenerator<Progress> {
    const file = member.name;
    const records = readRecords(this.counted(member), {
      bytes: LIMITS.importConversationBytes,
      listLength: LIMITS.importListLength,
    });
    // They are problems only in a file that turns out to be an export.
    const strangers: { number: number; record: Fields }[] = [];
    let [number, isExport] = [0, false];
    try {
      for (; isExport || strangers.length < HOPELESS_RECORDS; await giveWay()) {
        const next = await attempt(file, this.job.problems, () => records.next());
        if (!next || next.done) break;
        if (++this.records > LIMITS.importConversations) {
          const message = phrase(
            "The export holds too many conversations. The rest were left out.",
          );
          this.job.problems.push({ file, message, unreadable: true });
          break;
        }
        if (await this.take(next.value, file, ++number)) isExport = true;
        else strangers.push({ number, record: isExport ? {} : fieldsOf(next.value) });
        yield { done: Math.min(this.done, total - 1), total };
      }
    } finally {
      await records.return(undefined);
    }
    const [first] = strangers;
    if (first && !isExport) this.job.problems.push({ file, message: adviceOn(first.record) });
    for (const { number } of isExport ? strangers : []) {
      const message = phrase("It is no conversation of a known format.");
      this.job.problems.push({ file, conversation: { number, title: "" }, message });
    }
  }

  private async *counted(member: Member): AsyncGenerator<Buffer> {
    for await (const chunk of member.read()) {
      this.done += chunk.length;
      await giveWay();
      yield chunk;
    }
  }

  /** False if the record is of no known format. */
  private async take(value: unknown, file: string, number: number): Promise<boolean> {
    const { job } = this;
    const record = fieldsOf(value);
    const name = record.title ?? record.name ?? fieldsOf(record.chat).title;
    const title = oneLine(stringOf(name), LIMITS.labelLength);
    const report = (message: Phrase): void =>
      void job.problems.push({ file, conversation: { number, title }, message });
    if (value === TOO_LARGE) {
      report(
        phrase("It has over {size} or {count, number} messages, and was left out.", {
          size: sizePhrase(LIMITS.importConversationBytes),
          count: LIMITS.importListLength,
        }),
      );
      return true;
    }
    const format =
      FORMATS.find((each) => each.fits(record)) ?? FORMATS.find((each) => each.resembles?.(record));
    if (!format) return false;

    try {
      const chat = await format.read(record);
      const messages = await placeMessages(chat, job.deps.clock.now());
      if (sumBy(messages, ({ files }) => files.length) >= LIMITS.importParts) {
        report(phrase("It has too many files, and was left out."));
      } else if (messages.length > 0) {
        const incoming = { format: format.id, chat, messages, report };
        const thread = new Thread(job, this.owner, incoming, this.attachments);
        this.note(await thread.store(this.binned.has(thread.key)));
      } else if (title) report(phrase("It holds no message."));
      else this.empty++;
    } catch (error) {
      const isOwnFault = ["bad_request", "not_found"].includes(codeOf(error) ?? "");
      if (!isOwnFault || !(error instanceof GatewayError)) throw error;
      report(error.phrase);
    }
    return true;
  }

  private note(session: ImportedSession): void {
    const { added = 0, created = session.created } = this.sessions.get(session.key) ?? {};
    this.sessions.set(session.key, { ...session, created, added: added + session.added });
  }
}

/** ChatGPT lists the parts that it split an export into. */
async function reportMissingParts({ problems }: Job, members: Member[]): Promise<void> {
  const manifest = members.find((member) => baseNameOf(member) === MANIFEST);
  if (!manifest) return;
  const fields = await attempt(manifest.name, problems, () => readFields(manifest));
  const names = new Set(members.map(baseNameOf));
  for (const file of partsListedIn(fields ?? {})) {
    const message = phrase("The export lists this part, but does not hold it.");
    if (!names.has(file)) problems.push({ file, message, unreadable: true });
  }
}

/** Imports the conversations among an export's files, and yields after each. */
export async function* importChats(
  job: Job,
  owner: Owner | null,
  members: Member[],
): AsyncGenerator<Progress, Partial<Contents>> {
  const named = members.filter((member) => isConversations(baseNameOf(member)));
  const others = members.filter(({ name }) => members.length === 1 || /\.json$/i.test(name));
  const parts = (named.length > 0 ? named : others).sort((a, b) => a.name.localeCompare(b.name));
  if (parts.length === 0)
    throw new GatewayError("bad_request", phrase("The zip holds no conversations."));
  if (named.length > 0) await reportMissingParts(job, members);

  const attachments = await Attachments.in(members);
  const binned = await job.deps.store.imports.binnedKeys(owner?.personId ?? null);
  const chats = new ChatImport(job, owner, attachments, binned);
  const total = sumBy(parts, ({ bytes }) => bytes);
  yield { done: 0, total };
  for (const part of parts) yield* chats.read(part, total);
  yield { done: total, total };
  const sessions = [...chats.sessions.values()];
  return { sessions, emptyConversations: chats.empty, missingFiles: attachments.missing };
}
