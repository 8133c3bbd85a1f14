import { z } from "zod";
import type { Entry, NoticeEntry, Position } from "../../core/entries";
import { type Message, textOf } from "../../core/messages";
import { type Phrase, checkedPhrase, phrase } from "../../core/phrase";
import { NOTICE_TYPE } from "../../sessions/jsonl";
import { type Summarised, readCompaction } from "./compactions";
import { readMessage } from "./messages";
import type { Node } from "./outline";
import { type Fields, isFields, printed, timeOf } from "../fields";
import { type EveryField, list, optional } from "./schemas";
import { unwrap } from "./wrappers";

type Body<T = Entry> = T extends Entry ? Omit<T, "id" | "timestamp"> : never;

const ids = optional(list(z.string()));
const notice = z.object({
  level: z.enum(["info", "warning"]),
  text: z.string(),
  phrase: optional(z.unknown()),
  command: optional(z.string()),
  withholds: ids,
  flattens: ids,
  omits: ids,
  topic: optional(z.string()),
} satisfies EveryField<NoticeEntry>);

const BOOKKEEPING = ["custom", "model_change", "thinking_level_change", "label", "session_info"];

/** Hidden, and wrapped so that an archive does not bring it back to life. */
const setAside = (data: Fields): Body => ({
  type: "custom",
  extra: { type: "custom", customType: "tacet.set-aside", data },
});

const nonEmpty = (fields: Fields | undefined): Fields | undefined =>
  Object.values(fields ?? {}).some((value) => value !== undefined) ? fields : undefined;

export interface Reading {
  /** Tacet wrote the file, so nothing in it needs tidying, and its branches are versions. */
  native: boolean;
  channel: string | null;
  report(line: number, message: Phrase): void;
}

/** Turns one transcript's lines into entries, in order. Every line yields one, so none is lost. */
export class EntryReader {
  private readonly seen = new Set<string>();
  private summarised: Summarised | undefined;
  private lastReply = "";
  private previous: Node | null = null;

  constructor(
    private readonly reading: Reading,
    private time: number,
  ) {}

  read(node: Node, line: Fields): Entry {
    const inner = isFields(line.message) ? line.message.timestamp : undefined;
    this.time = node.timestamp ?? timeOf(inner) ?? this.time;
    const isRead = node.onBranch || this.reading.native;
    const body = isRead && node.type !== "reset" ? this.body(node, line) : setAside(line);
    if (!body)
      this.reading.report(node.line, phrase("The entry is malformed. It is kept, but hidden."));
    const { extra, ...rest } = body ?? setAside(line);
    const entry = { ...rest, id: node.id, timestamp: this.time, extra: nonEmpty(extra) };
    if (isRead) this.note(entry);
    return this.reading.native ? { ...entry, position: this.positionOf(node) } : entry;
  }

  /** Makes an entry one that later entries may refer to. */
  note(entry: Entry): void {
    this.seen.add(entry.id);
    this.summarised ??= { fromEntryId: entry.id, summary: "" };
    if (entry.type === "compaction" && !entry.degraded) {
      this.summarised = { fromEntryId: entry.firstKeptEntryId, summary: entry.summary };
    } else if (entry.type === "message") {
      this.lastReply = entry.message.role === "assistant" ? textOf(entry.message) : "";
    }
  }

  /** Undefined for an entry that just goes on along the path. */
  private positionOf(node: Node): Position | undefined {
    const follows = node.parent === this.previous;
    this.previous = node;
    if (follows && node.onBranch) return undefined;
    return { parentId: follows ? undefined : (node.parent?.id ?? null), onPath: node.onBranch };
  }

  private body(node: Node, line: Fields): Body | null {
    const { type, id, parentId, timestamp, appendMode, ...fields } = line;
    if (type === "compaction") {
      const kept = node.firstKept && this.seen.has(node.firstKept.id) ? node.firstKept : node;
      const body = readCompaction(fields, this.summarised ?? { fromEntryId: node.id, summary: "" });
      return body && { ...body, firstKeptEntryId: kept.id };
    }
    if (type === "message") return isFields(fields.message) ? this.message(node, line) : null;
    if (type === "custom_message") return this.injected(line, fields);
    if (type === "branch_summary") {
      const content = `Summary of a branch that this conversation left:\n\n${printed(fields.summary)}`;
      return typeof fields.summary === "string" ? this.injected(line, { content }) : null;
    }
    if (!BOOKKEEPING.includes(node.type)) {
      this.reading.report(
        node.line,
        phrase("The entry's type is unknown. It is kept, but hidden."),
      );
      return setAside(line);
    }
    const said = fields.customType === NOTICE_TYPE && notice.safeParse(fields.data).data;
    if (!said) return { type: "custom", extra: { type, ...fields } };
    const { customType, data, ...extra } = fields;
    return { ...said, phrase: checkedPhrase(said.phrase, said.text), type: "notice", extra };
  }

  private message(node: Node, line: Fields): Body | null {
    const { type, id, parentId, timestamp, appendMode, message: value, ...extra } = line;
    const fields = value as Fields;
    if (fields.role === "custom" || fields.role === "hookMessage") {
      return this.injected(line, fields);
    }
    if (fields.role === "bashExecution") {
      if (fields.excludeFromContext) return setAside(line);
      const content = `The user ran a command:\n$ ${printed(fields.command)}\n${printed(fields.output)}`;
      return this.injected(line, { content });
    }

    const read = readMessage(fields);
    if (!read) return null;
    const { unused } = read;
    if (unused.timestamp === this.time) delete unused.timestamp;
    let { message } = read;
    if (!this.reading.native) {
      if (unused.unreadBlocks) {
        this.reading.report(
          node.line,
          phrase("A block of the message is unknown. It is kept, but hidden."),
        );
      }
      const bookkeeping = this.bookkeeping(message, fields.api, line);
      if (bookkeeping) return bookkeeping;
      if (message.role === "user") {
        const unwrapped = unwrap(message, fields.__openclaw, this.reading.channel);
        message = unwrapped.message;
        if (unwrapped.wrapper) unused.wrapper = unwrapped.wrapper;
      }
    }
    return { type: "message", message, extra: { ...extra, message: nonEmpty(unused) } };
  }

  /** Replies that no model gave: OpenClaw's own remarks, and its second copy of a real reply. */
  private bookkeeping(message: Message, api: unknown, original: Fields): Body | null {
    if (message.role !== "assistant") return null;
    const text = textOf(message);
    const own =
      message.provider === "openclaw" &&
      ["delivery-mirror", "gateway-injected"].includes(message.model);
    if ((own || api === "cli") && text && text === this.lastReply) return setAside(original);
    return own ? { type: "notice", level: "info", text, extra: { original } } : null;
  }

  /** Text that the model read and no person said. */
  private injected(original: Fields, { content, customType }: Fields): Body | null {
    if (customType === "openclaw.runtime-context") return setAside(original);
    const read = readMessage({ role: "user", content, synthetic: true });
    return read && { type: "message", message: read.message, extra: { original } };
  }
}
