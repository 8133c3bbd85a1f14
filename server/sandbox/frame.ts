// What the gateway and the sandbox send each other: a line of JSON, and then the files' bytes.
// Node's own channel would let a sandbox that was taken over send the gateway any amount of anything.

export interface SandboxFile {
  /** Its path from the working directory. */
  name: string;
  bytes: Uint8Array;
}

/** A file as the line lists it. */
export interface Listed {
  name: string;
  size: number;
}

export function toFrame(head: object, files: SandboxFile[]): Uint8Array[] {
  const listed = files.map(({ name, bytes }): Listed => ({ name, size: bytes.length }));
  const line = `${JSON.stringify({ ...head, files: listed })}\n`;
  return [Buffer.from(line), ...files.map(({ bytes }) => bytes)];
}

/** Throws unless the frame is whole. */
export function fromFrame<Head extends { files: Listed[] }>(
  frame: Buffer,
  parse: (line: string) => Head,
): Omit<Head, "files"> & { files: SandboxFile[] } {
  let at = frame.indexOf("\n") + 1;
  const head = parse(frame.toString("utf8", 0, at));
  const files = head.files.map(({ name, size }) => ({
    name,
    bytes: frame.subarray(at, (at += size)),
  }));
  if (at !== frame.length) throw new Error("The frame is not whole.");
  return { ...head, files };
}
