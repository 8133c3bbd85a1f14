import { createReadStream } from "node:fs";
import fs, { type FileHandle } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { fromFdPromise } from "yauzl";
import type { State } from "../config/state";
import { noop } from "es-toolkit";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { type Fields, fieldsOf } from "./fields";
import { readRecord } from "./records";
import { openScratch } from "./scratch";

/** A file of an export, wherever it lies. It can be read more than once. */
export interface Member {
  /** Its path in the export, which is never used as one on this machine. */
  name: string;
  bytes: number;
  read(): AsyncIterable<Buffer>;
}

const CHUNK_BYTES = 64 * 1024;
const INNER_ZIPS = 100;
/** What macOS adds to a zip that it packs. */
const CLUTTER = /(^|\/)(__MACOSX\/|\._)|\/$/;

export const baseNameOf = ({ name }: Member): string => path.posix.basename(name);

export async function fileMember(handle: FileHandle, name: string): Promise<Member> {
  // A stream would close the file as soon as a reader stops early.
  async function* read(): AsyncGenerator<Buffer> {
    for (let position = 0; ;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const { bytesRead } = await handle.read({ buffer: chunk, position });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield chunk.subarray(0, bytesRead);
    }
  }
  return { name, bytes: (await handle.stat()).size, read };
}

/** A folder's own regular files. No link is followed. */
export async function folderMembers(dir: string): Promise<Member[]> {
  const members: Member[] = [];
  for (const entry of await fs.readdir(dir, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    const name = path.relative(dir, file).split(path.sep).join("/");
    if (!entry.isFile() || CLUTTER.test(name)) continue;
    members.push({ name, bytes: (await fs.stat(file)).size, read: () => createReadStream(file) });
  }
  return members;
}

export async function startOf(member: Member): Promise<string> {
  for await (const chunk of member.read()) return new TextDecoder().decode(chunk);
  return "";
}

export async function readWhole(member: Member, mostBytes: number): Promise<Buffer> {
  if (member.bytes <= mostBytes) return buffer(member.read());
  throw new GatewayError("too_large", phrase("The file is too large, and was left out."));
}

/** No fields at all if it holds no JSON object. */
export const readFields = async (member: Member): Promise<Fields> =>
  fieldsOf(await readRecord(await readWhole(member, LIMITS.fileBytes)).catch(noop));

const damaged = (cause: unknown): GatewayError =>
  cause instanceof GatewayError
    ? cause
    : new GatewayError(
        "bad_request",
        phrase("The zip file is damaged, incomplete or encrypted. Download it again."),
        { cause },
      );

/** The files in a zip. Nothing is unpacked until it is read, and all that is read counts towards a limit. */
export class Zip {
  readonly members: Member[] = [];
  private readonly scratch: FileHandle[] = [];
  private room: number;

  constructor(
    private readonly state: State,
    packedBytes: number,
  ) {
    this.room = Math.max(LIMITS.importUnpackedBytes, LIMITS.importExpansion * packedBytes);
  }

  /** The library holds each file to the size that the zip states for it. */
  async add(handle: FileHandle, folder = ""): Promise<void> {
    try {
      const zip = await fromFdPromise(handle.fd, { autoClose: false });
      if (this.members.length + zip.entryCount > LIMITS.importZipFiles) {
        throw new GatewayError(
          "too_large",
          phrase("The zip holds too many files. Import it in parts."),
        );
      }
      for await (const entry of zip.eachEntry()) {
        if (CLUTTER.test(entry.fileName)) continue;
        const bytes = entry.uncompressedSize;
        const read = (): AsyncIterable<Buffer> =>
          this.unpack(bytes, () => zip.openReadStreamPromise(entry));
        this.members.push({ name: folder + entry.fileName, bytes, read });
      }
    } catch (cause) {
      throw damaged(cause);
    }
  }

  /** A zip is read from its end, so one inside another is first copied out. */
  async addInner(member: Member): Promise<void> {
    if (this.scratch.length === INNER_ZIPS) {
      throw new GatewayError("too_large", phrase("The zip holds too many further zips."));
    }
    const handle = await openScratch(this.state, member.bytes);
    this.scratch.push(handle);
    await fs.writeFile(handle, member.read());
    await this.add(handle, `${member.name}/`);
  }

  async close(): Promise<void> {
    await Promise.all(this.scratch.map((handle) => handle.close()));
  }

  private async *unpack(
    bytes: number,
    open: () => Promise<AsyncIterable<Buffer>>,
  ): AsyncGenerator<Buffer> {
    if (bytes > this.room) {
      const message = phrase(
        "The zip unpacks to far more than its own size. Unpack it, and import that.",
      );
      throw new GatewayError("too_large", message);
    }
    this.room -= bytes;
    try {
      yield* await open();
    } catch (cause) {
      throw damaged(cause);
    }
  }
}
