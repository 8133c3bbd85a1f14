import { randomUUID } from "node:crypto";
import { ReadableStream } from "node:stream/web";
import { sumBy } from "es-toolkit";
import type { Block, Message } from "../core/messages";
import { overdue, paced } from "../core/pace";

const isPicture = ({ type }: Block): boolean => type === "image";

/** Unlike a stream, a blob can be sent again after a redirect. Node's own joins its pieces in one step. */
class PacedBlob extends Blob {
  constructor(private readonly pieces: Buffer[]) {
    super([]);
  }

  override get size(): number {
    return sumBy(this.pieces, ({ length }) => length);
  }

  override stream(): ReturnType<Blob["stream"]> {
    return ReadableStream.from(paced(this.pieces)) as ReturnType<Blob["stream"]>;
  }
}

/** A request is serialised in one step, so it is given marks in place of its pictures. */
export class HeldPictures {
  private readonly mark = randomUUID();
  private readonly held: string[] = [];

  hold(messages: Message[]): Message[] {
    const marked = (block: Block): Block =>
      block.type === "image"
        ? { ...block, data: `${this.mark}-${this.held.push(block.data) - 1}` }
        : block;
    return messages.map((message) =>
      message.content.some(isPicture)
        ? ({ ...message, content: message.content.map(marked) } as Message)
        : message,
    );
  }

  /** The request's body, with the pictures in their places. */
  async fill(json: string): Promise<string | Blob> {
    if (this.held.length === 0) return json;
    const pieces: Buffer[] = [];
    for (const [i, part] of json.split(new RegExp(`${this.mark}-(\\d+)`)).entries()) {
      await overdue();
      pieces.push(Buffer.from(i % 2 ? JSON.stringify(this.held[Number(part)]).slice(1, -1) : part));
    }
    return new PacedBlob(pieces);
  }
}
