import { type Entry, isOnPath, tokensAfter } from "../../core/entries";
import { isHumanMessage, textOf } from "../../core/messages";
import type { Session } from "../../core/session";
import { oneLine } from "../../core/text";
import { TITLE_LENGTH } from "../../sessions/titles";
import type { SessionChange } from "../../store/rows";
import type { NewSession } from "../../store/sessions";
import { pinsOf } from "../fields";

/** What a session's row needs to know of a transcript, gathered as its entries pass. */
export class RowFields {
  count = 0;
  updatedAt: number;
  lastInteractionAt: number;
  totalTokens = 0;
  private name: string | undefined;
  private firstWords: string | undefined;
  private pins: string[] = [];

  constructor(private readonly mark: Entry) {
    this.updatedAt = this.lastInteractionAt = mark.timestamp;
  }

  /** The mark and then the entries. An archive of an imported transcript can hold the mark already. */
  async *watch(entries: AsyncIterable<Entry>): AsyncGenerator<Entry> {
    yield this.mark;
    for await (const entry of entries) {
      if (entry.id === this.mark.id) continue;
      this.note(entry);
      yield entry;
    }
  }

  /** Fills in what the source's row left unset. */
  complete(
    { key, ...fields }: NewSession,
    hasRow: boolean,
  ): SessionChange & Pick<Session, "lastInteractionAt"> {
    const sessionStartedAt = fields.sessionStartedAt ?? this.mark.timestamp;
    const title = fields.kind === "dashboard" ? (this.name ?? this.firstWords) : undefined;
    return {
      ...fields,
      label: fields.label ?? (title || null),
      labelSource: fields.labelSource ?? ((fields.label ?? this.name) ? "chosen" : "derived"),
      pins: fields.pins ?? pinsOf(this.pins),
      sessionStartedAt,
      // A row that does not say when someone last spoke has been idle since its start.
      lastInteractionAt:
        fields.lastInteractionAt ?? (hasRow ? sessionStartedAt : this.lastInteractionAt),
      updatedAt: fields.updatedAt ?? this.updatedAt,
      totalTokens: fields.totalTokens ?? this.totalTokens,
    };
  }

  private note(entry: Entry): void {
    this.count++;
    this.updatedAt = Math.max(this.updatedAt, entry.timestamp);
    if (!isOnPath(entry)) return;
    this.totalTokens = tokensAfter(entry) ?? this.totalTokens;
    if (entry.type === "compaction") {
      this.pins = entry.ledger.pins;
    } else if (entry.type === "custom") {
      const { type, name } = entry.extra ?? {};
      if (type === "session_info" && typeof name === "string")
        this.name = oneLine(name, TITLE_LENGTH);
    } else if (entry.type === "message" && isHumanMessage(entry.message)) {
      this.lastInteractionAt = entry.timestamp;
      this.firstWords ||= oneLine(textOf(entry.message), TITLE_LENGTH);
    }
  }
}
