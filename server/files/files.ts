import { randomUUID } from "node:crypto";
import type { IncognitoQuota } from "../access/incognito";
import type { Clock } from "../core/clock";
import { asRefusal } from "../core/errors";
import { type FileRef, type ParsedFile, sizeOfParsed } from "../core/files";
import { isIncognito } from "../core/keys";
import type { ImageBlock, TextBlock } from "../core/messages";
import type { Session } from "../core/session";
import type { SessionStores } from "../store/stores";
import { attachedBlocks, cardBlock } from "./blocks";
import { type Parser, requireFileSize } from "./parser";

export interface RawFile {
  name: string;
  bytes: Uint8Array;
}

/** A session, which need not exist yet. */
export type Holder = Pick<Session, "key" | "ownerId">;

/** Stores a file, and returns the blocks by which a message refers to it. */
export interface Intake {
  /** For a person's message. It fails with the reason if the file cannot be read. */
  attach(file: RawFile | ParsedFile): Promise<(TextBlock | ImageBlock)[]>;
  /** For a tool's result, which may be of any format. */
  card(file: RawFile): Promise<TextBlock>;
}

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  quota: IncognitoQuota;
  parser: Parser;
}

const opaque = ({ name, bytes }: RawFile): ParsedFile => ({
  info: {
    name,
    kind: "other",
    mimeType: "application/octet-stream",
    bytes: bytes.length,
    tokens: 0,
  },
  content: bytes,
  passages: [],
  pictures: [],
});

/** Puts files into a session's store. */
export class Files {
  constructor(private readonly deps: Dependencies) {}

  /**
   * `work` stores files, and then the entries or the run that refer to them. Files that it leaves
   * without either are removed.
   */
  async receive<T>(holder: Holder, work: (intake: Intake) => Promise<T>): Promise<T> {
    const { clock, stores, quota, parser } = this.deps;
    const { key, ownerId } = holder;
    const store = stores.of(key);
    const ids: string[] = [];

    const add = async (parsed: ParsedFile): Promise<FileRef> => {
      const ref = { id: randomUUID(), ...parsed.info };
      const row = { ref, key, ownerId, storedBytes: sizeOfParsed(parsed), createdAt: clock.now() };
      const place = { incognito: isIncognito(key), ownerId };
      await quota.reserve(place, row.storedBytes, () => store.files.add(row));
      ids.push(ref.id);
      await store.files.write(ref.id, parsed);
      return ref;
    };
    const intake: Intake = {
      async attach(file) {
        const parsed = "info" in file ? file : await parser.parse(ownerId, file);
        return attachedBlocks(await add(parsed), parsed);
      },
      async card(file) {
        requireFileSize(file.name, file.bytes.length);
        const parsed = await parser.parse(ownerId, file).catch(asRefusal);
        return cardBlock(await add("info" in parsed ? parsed : opaque(file)));
      },
    };
    try {
      return await work(intake);
    } finally {
      for (const id of ids) await store.files.release(id);
      if (ids.length > 0) await store.removeUnusedFiles();
    }
  }

  /** For a tool. With the block in its result, the file joins the thread and shows as a card. */
  give(session: Holder, file: RawFile): Promise<TextBlock> {
    return this.receive(session, (intake) => intake.card(file));
  }
}
