import { randomUUID } from "node:crypto";
import type { Entry } from "../core/entries";
import type { FileTable } from "../store/files";

/** Takes the files of entries along into another store. Each gets a new id there. */
export class FileTransfer {
  private readonly ids = new Map<string, string>();

  constructor(
    private readonly from: FileTable,
    private readonly to: FileTable,
  ) {}

  /** The entry, referring to the copies. */
  async of(entry: Entry): Promise<Entry> {
    if (entry.type !== "message" || entry.message.role === "assistant") return entry;
    const content = [];
    for (const block of entry.message.content) {
      const { file } = block;
      content.push(file ? { ...block, file: { ...file, id: await this.copy(file.id) } } : block);
    }
    return { ...entry, message: { ...entry.message, content } };
  }

  /** Call this in the end. It gives up the copies that no stored entry refers to. */
  async release(): Promise<void> {
    for (const id of this.ids.values()) await this.to.release(id);
  }

  private async copy(id: string): Promise<string> {
    const known = this.ids.get(id);
    if (known) return known;
    const copyId = randomUUID();
    this.ids.set(id, copyId);
    await this.to.copyFrom(this.from, id, copyId);
    return copyId;
  }
}
