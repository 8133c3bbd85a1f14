import { GatewayError } from "../../core/errors";
import type { FileInfo, ParsedFile } from "../../core/files";

/** What a reader makes of a file. */
export interface Document extends Partial<FileInfo>, Partial<Pick<ParsedFile, "pictures">> {
  kind: FileInfo["kind"];
  /** The text of each page, slide or sheet, or of the whole where there are none. */
  text: string[] | string;
  /** Where it is not the bytes that came. */
  content?: Uint8Array;
}

export const unreadable = (name: string, reason: string): GatewayError =>
  new GatewayError("bad_request", `${name} ${reason}`);

export const damaged = (name: string): GatewayError =>
  unreadable(name, "is damaged, and cannot be read. Save or download it again.");

export const locked = (name: string): GatewayError =>
  unreadable(name, "is locked with a password. Attach a copy without one.");
