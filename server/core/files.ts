export type FileKind =
  "image" | "text" | "html" | "pdf" | "word" | "excel" | "powerpoint" | "other";

export interface FileInfo {
  name: string;
  kind: FileKind;
  mimeType: string;
  bytes: number;
  /** The estimated size of its text. */
  tokens: number;
  /** Pages, slides or sheets. */
  pages?: number;
  /** How many of the pages are pictures with no text. */
  scannedPages?: number;
  /** The names of a workbook's sheets, in order. */
  sheets?: string[];
  /** What a text file was read as, unless that is UTF-8. */
  encoding?: string;
}

/** A stored file, as a message refers to it. */
export interface FileRef extends FileInfo {
  id: string;
}

/** A few lines of a file's text: the unit in which it is stored, searched and paged. */
export interface FilePassage {
  /** From 1. A file's text is its passages joined in this order. */
  part: number;
  /** From 1, or 0 in a file that has no pages. */
  page: number;
  text: string;
  /** Its words, as a search compares them. */
  stems: string;
}

/** A file that has been read, and is stored nowhere yet. */
export interface ParsedFile {
  info: FileInfo;
  /** What a download gives. For a photo, that is the scaled copy. */
  content: Uint8Array;
  passages: FilePassage[];
  /** Its headings and its start. Missing where the whole text is as short. */
  outline?: string;
  /** Scanned pages, in JPEG. */
  pictures: { page: number; data: Uint8Array }[];
}

/** What a file takes in memory or in a store. */
export const sizeOfParsed = ({ content, passages, pictures }: ParsedFile): number =>
  passages.reduce((sum, { text, stems }) => sum + text.length + stems.length, content.length) +
  pictures.reduce((sum, { data }) => sum + data.length, 0);

const PAGE_NAMES: Partial<Record<FileKind, string>> = { excel: "sheet", powerpoint: "slide" };

export const pageNameOf = (kind: FileKind): string => PAGE_NAMES[kind] ?? "page";

/** What comes before a file's text in a message. */
export const fileHeading = (name: string): string => `Attached file ${name}:\n\n`;
